# Macros that look for a dependency and remember the Debian package that has
# it, so that one run of configure names everything that is missing.

# DYNO_MISSING(WHAT, PACKAGE)
AC_DEFUN([DYNO_MISSING],
[dyno_missing="$dyno_missing
  $1 (Debian package $2)"
dyno_packages="$dyno_packages $2"])

# DYNO_LIBRARY(PKG-CONFIG-MODULE, MINIMUM-VERSION, PACKAGE)
# Headers go in with -isystem: their warnings are not ours to mend.
AC_DEFUN([DYNO_LIBRARY],
[AC_MSG_CHECKING([for $1 >= $2])
if $PKG_CONFIG --atleast-version=$2 $1 2>/dev/null; then
  AC_MSG_RESULT([yes])
  DEP_CPPFLAGS="$DEP_CPPFLAGS `$PKG_CONFIG --cflags-only-I $1 | sed 's/\(^\| \)-I/ -isystem /g'`"
  DEP_LIBS="$DEP_LIBS `$PKG_CONFIG --libs $1`"
else
  AC_MSG_RESULT([no])
  DYNO_MISSING([$1 $2 or later], [$3])
fi])

# DYNO_PROGRAM(VARIABLE, PROGRAM, PACKAGE)
AC_DEFUN([DYNO_PROGRAM],
[AC_CHECK_PROG([$1], [$2], [$2], [false])
AS_IF([test "$$1" = false], [DYNO_MISSING([$2], [$3])])])

# DYNO_REPORT_MISSING
AC_DEFUN([DYNO_REPORT_MISSING],
[AS_IF([test -n "$dyno_missing"],
  [AC_MSG_ERROR([pgdyno needs:$dyno_missing
On Debian, run: apt-get install$dyno_packages])])])
