# The fault test looks for lost shared memory on the whole machine, so it runs alone.
---
seq:
  - '**/720_faults.pl'
  - par: '**'
