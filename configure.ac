dnl Run autoconf after changing this file or config/*.m4, and commit configure.
AC_INIT([pgdyno], [0.1])
AC_PREREQ([2.69])
AC_CONFIG_SRCDIR([src/cmd/main.c])
m4_include([config/dependencies.m4])

AC_PROG_CC
AC_CHECK_HEADER([sys/prctl.h], [], [AC_MSG_ERROR([pgdyno runs on Linux only])])

AC_ARG_ENABLE([werror],
  [AS_HELP_STRING([--enable-werror], [treat compiler warnings as errors])])
AS_IF([test "$enable_werror" = yes], [WERROR=-Werror])
AC_SUBST([WERROR])

DYNO_PROGRAM([PKG_CONFIG], [pkg-config], [pkg-config])
DYNO_LIBRARY([glib-2.0], [2.68], [libglib2.0-dev])
dnl With these, the compiler warns of any function that is newer.
DEP_CPPFLAGS="$DEP_CPPFLAGS -DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_68 -DGLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_68"
DYNO_LIBRARY([libpq], [14], [libpq-dev])
DYNO_LIBRARY([jansson], [2.13], [libjansson-dev])
DYNO_LIBRARY([sqlite3], [3.31], [libsqlite3-dev])
DYNO_LIBRARY([libarchive], [3.3.3], [libarchive-dev])
DYNO_LIBRARY([gmime-3.0], [3.2], [libgmime-3.0-dev])
DYNO_LIBRARY([zlib], [1.2.7], [zlib1g-dev])
AC_SUBST([DEP_CPPFLAGS])
AC_SUBST([DEP_LIBS])

DYNO_PROGRAM([FLEX], [flex], [flex])
DYNO_PROGRAM([BISON], [bison], [bison])
DYNO_PROGRAM([PERL], [perl], [perl])
DYNO_PROGRAM([GIT], [git], [git])
DYNO_REPORT_MISSING

AC_CONFIG_FILES([GNUmakefile])
AC_OUTPUT
