# The longest tests start first, so that none is left to run alone at the end.
---
par:
  - '**/{070,150,250,270,302,310,420,427,610,720,740}_*'
  - '**'
