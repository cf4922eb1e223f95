// The variables that no runbook has to set.
const anyOf = (names: string): RegExp => new RegExp(`^(${names.trim().replace(/\s+/g, '|')})$`)

/** Bash or Stepgate sets these. */
export const ALWAYS_SET = anyOf(`
  _ BASH(_\\w+|PID|OPTS)? COLUMNS COMP_\\w+ COPROC(_PID)? DIRSTACK EPOCH(REALTIME|SECONDS) E?UID FUNCNAME GROUPS HISTCMD
  HOSTNAME HOSTTYPE IFS LINENO LINES MACHTYPE MAPFILE OLDPWD OPTARG OPTERR OPTIND OSTYPE PATH PIPESTATUS PPID PS[0-4] PWD
  S?RANDOM REPLY SECONDS SHELL SHELLOPTS SHLVL TERM LANG (MAN|GIT_|SYSTEMD_|AWS_)?PAGER
  STEPGATE_(RUN_DIR|RUN_ID|RUNBOOK_DIR)`)

/** The operator's shell has these, but a container or a service may lack them. */
export const SET_BY_LOGIN = anyOf('HOME LOGNAME USER STEPGATE_HOME')
