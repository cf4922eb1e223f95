// The bash with which a pasted cell's shell finds what its tools, secrets and folder point at. It is made from the runner's tables.
import { describeSharedSwitch, type Use } from '../../contexts/rules.ts'
import { TOOLS, type ToolName } from '../../contexts/tools.ts'
import { FIRST_FOLDER } from '../../run/actions/context-uses.ts'
import { ADDRESS_IN_BASH } from '../../secrets/address.ts'
import { quoteIfNeeded } from '../../shell/quote.ts'
import { compact } from '../../shell/script.ts'

/** Bash as it is written, where `\${` is its own expansion. */
const bash = (text: TemplateStringsArray, ...values: string[]): string =>
  compact(String.raw(text, ...values).replaceAll('\\${', '${'))

/** `with_address` puts a digest in place of `is`, where masking has hidden the address that the variable `$1` holds. */
const ADDRESS_SCRIPT = bash`${ADDRESS_IN_BASH}with_address() {
  local sg_address=$(address_in "$1" "\${!1}")
  [[ $sg_address && $sg_address != "$(address_in "$1" "$is")" ]] || return
  is="[secret, address $(printf %s "$sg_address" | { sha256sum || shasum -a 256 || cksum; } 2>/dev/null | cut -c1-8)]"
}
`

/** An action notes where the path of its folder leads, and `same_folder` starts what undoes it there. See `src/paste/folder.ts`. */
const FOLDER_SCRIPT = bash`first_folder() (
  __sg_enter() { sg_at=$1; } && shopt -s extglob
  eval "$sg_base"$'\n'"$sg_given" >/dev/null 2>&1
  builtin printf %s "$sg_at"
)
behind_links() { (cd -- "$1" && pwd -P) 2>/dev/null; }
note_link() {
  local real=$(behind_links "$2") both
  both=$2$'\n'$real
  [[ $real && $real != "$2" ]] && ! mask both || return
  printf '%q %q ' "$2" "$real" >>"$sg_home/links-$sg_acts"
  sg_shell+=(link "$1" "$real")
}
same_folder() {
  local folder=$(first_folder)
  eval "set -- \"\$@\" $(for each in $sg_undoes; do cat "$sg_home/links-$each" 2>/dev/null; done)"
  while (($#)) && [[ $1 != "$folder" ]]; do shift 2; done
  (($#)) && [[ $(behind_links "$1") != "$2" ]] || return 0
  [[ -d $2 ]] || refuse "Its action ran in $2, which is gone. Put that folder back, or do this by hand."
  restore "__sg_enter $(printf %q "$2")"
}
`

/** Bash that prints the context in the place `$1`. It gives what `context-files.ts` gives a runner. */
const READERS: Record<ToolName, string> = {
  kubectl: 'kubernetes_context "$1"',
  talosctl: 'setting_in "$1" context',
  docker: String.raw`[[ -d $1 ]] && { setting_in "$1/config.json" currentContext || echo default; }`,
  gcloud: String.raw`sed -n 's/^project *= *//p' "$1/configurations/config_$(tr -d '\r' <"$1/active_config")"`,
  az: String.raw`tr -d '\r\n' <"$1/azureProfile.json" | sed -E 's/"user": *\{[^}]*\}|"managedByTenants": *\[[^]]*\]//g' |
      grep -o '{[^{}]*"isDefault": *true[^{}]*}' | setting_in - name`,
  terraform: String.raw`[[ -d $1 ]] && { grep . "$1/environment" || echo default; }`,
}

const FOR_EACH_TOOL = {
  place: TOOLS.map(({ name, variable, usual }) => `${name}) sg_word=\${${variable}:-${usual}} ;;`).join('\n'),
  context: TOOLS.map(({ name }) => `${name}) ${READERS[name]} ;;`).join('\n'),
}

/** `read_context ROLES TOOL FILE NAMED FOLDER...` prints the roles, the context's name and its value, with tabs between them. */
const READING = bash`setting_in() {
  sed -nE "s/^$2: *//p; s/.*\"$2\" *: *(\"[^\"]*\").*/\\1/p" "\${1/#-//dev/stdin}" | sed -E "s/ +#.*//; s/^[\"']//; s/[\"']?[[:space:]]*$//" | grep -m1 .
}
# Only kubectl can merge several files. It reads them, and reaches no server. A line has a name, a tab and a value.
kubernetes_contexts() {
  KUBECONFIG=$1 kubectl config view -o go-template='{{range $each := .contexts}}{{.name}}{{"\t"}}{{.name}} (
    {{- range $.clusters}}{{if eq .name $each.context.cluster}}{{with .cluster.server}}, {{.}}{{end}}{{end}}{{end}}
    {{- with .context.namespace}}, namespace {{.}}{{end}}){{"\n"}}{{end}}' | sed 's/ (, / (/; s/ ()$//'
}
kubernetes_context() {
  local file files current name value
  IFS=: read -ra files <<<"$1"
  for file in "\${files[@]}"; do current=$(setting_in "$file" current-context) && break; done || return
  kubernetes_contexts "$1" | { while IFS=$'\t' read -r name value; do [[ $name == "$current" ]] && echo "$value"; done; echo "$current"; }
}
context_at() {
  case $sg_tool in
    ${FOR_EACH_TOOL.context}
  esac
}
filled() {
  local sg_text=$1 sg_name
  sg_word=
  while [[ $sg_text =~ [$][{]([[:alnum:]_]+)[}] ]]; do
    sg_name=\${BASH_REMATCH[1]} sg_word+=\${sg_text%%"$BASH_REMATCH"*}\${!sg_name} sg_text=\${sg_text#*"$BASH_REMATCH"}
    [[ \${!sg_name+set} ]] || return
  done
  sg_word+=$sg_text
}
# Prints the contexts with these names, or all where none is given.
print_named() {
  local files name value
  IFS=: read -ra files <<<"$sg_whole"
  grep -qs context "\${files[@]}" && kubernetes_contexts "$sg_whole" | while IFS=$'\t' read -r name value; do
    [[ $# == 1 || " \${*:2} " == *" $name "* ]] && printf '%s\tthe context %s in %s\t%s\n' "$1" "$name" "$sg_whole" "$(sed -E "$sg_passwords" <<<"$value")"
  done
}
resolved() {
  local part parts whole=
  [[ $1 == /* ]] || set -- "$PWD/$1"
  IFS=/ read -ra parts <<<"$1"
  for part in "\${parts[@]}"; do case $part in '' | .) ;; ..) whole=\${whole%/*} ;; *) whole+=/$part ;; esac; done
  echo "\${whole:-/}"
}
read_context() (
  ${FIRST_FOLDER}=$PWD sg_tool=$2 sg_whole=
  if filled "$4"; then sg_named=$sg_word; else unset sg_named; fi
  for sg_each in "\${@:5}"; do filled "$sg_each" && PWD=$(resolved "$sg_word"); done
  filled "$3" && [[ $sg_word ]] || case $2 in
    ${FOR_EACH_TOOL.place}
  esac
  IFS=: read -ra sg_files <<<"$sg_word"
  for sg_each in "\${sg_files[@]}"; do [[ $sg_each ]] && sg_whole+=:$(resolved "$sg_each"); done
  sg_whole=\${sg_whole#:}
  if [[ $2 == kubectl && $sg_named ]]; then print_named "$1" "$sg_named"; elif [[ $2 == kubectl && -z \${sg_named+set} ]]; then print_named "$1"; fi
  [[ $sg_named ]] && exit
  printf '%s\t%s\t%s\n' "$1" "$2's context in $sg_whole" "$(context_at "$sg_whole" | tr -d '\r' | head -n 1 | sed -E "$sg_passwords")"
  # A cell that writes to the file may change the contexts that other cells name.
  [[ $2 == kubectl && $1 == *switches* && $1 != *selects* ]] &&
    print_named switches "$(cat "$sg_home/first-contexts" - <<<"$sg_known" | sed -n 's/^the context \([^ ]*\) in .*/\1/p' | tr '\n' ' ')"
)
`

/** Runs the lines that `src/paste/contexts.ts` writes. A list of contexts has a line for each, and the last for a name counts. */
const COMPARING = bash`sg_known= sg_acted= sg_uses=
# The places are those that the cell's own values give, but none of its functions stands in for a program.
read_contexts() {
  sg_present=$(
    sg_functions=$(declare -f) && __sg_enter() { builtin cd -- "$1"; } && shopt -s extglob
    eval "$sg_base"$'\n'"$sg_given" >/dev/null 2>&1
    IFS=$' \t\n' && builtin unset -f $(builtin compgen -A function) && eval "$sg_functions"
    [[ -z $sg_directory ]] || cd -- "$sg_directory"
    eval "$sg_uses" 2>/dev/null </dev/null
  )
  mask sg_present
}
uses() { sg_uses+="read_context $(printf '%q ' "$@")"$'\n'; }
context() { local list=sg_$1; printf -v "$list" '%s\n%s\t%s' "\${!list}" "$2" "$3"; }
contexts_of() { local name value; [[ -e $sg_home/$2 ]] && while IFS=$'\t' read -r name value; do context "$1" "$name" "$value"; done <"$sg_home/$2"; }
was_in() { local text=$'\n'$1; [[ $text == *$'\n'"$2"* ]] && text=$2\${text##*$'\n'"$2"} && text=\${text%%$'\n'*} && was=\${text#*$'\t'}; }
keep_context() { printf '%s\t%s\n' "$name" "$is" >>"$sg_home/$1"; }
tell_contexts() { local name value; [[ -e $sg_home/$2 ]] && while IFS=$'\t' read -r name value; do sg_shell+=("context $1" "$name" "$value"); done <"$sg_home/$2"; }
same_contexts() {
  local roles name is was key tool claim others= seen= followed= first=$(cat "$sg_home/first-contexts" 2>/dev/null)
  read_contexts
  while IFS=$'\t' read -r roles name is; do
    key=$name$'\t' tool="\${name%% in *} in "
    if [[ $sg_batch && $roles == *selects* ]]; then
      claim=$sg_home/chosen-$(cksum <<<"$sg_batch $name" | tr -d ' \t')
      [[ -e $claim ]] || echo "$sg_item" >"$claim"
      [[ $(<"$claim") == "$sg_item" ]] || refuse "${describeSharedSwitch('$name').replaceAll('"', '\\"')}"
    fi
    [[ $is ]] && ! was_in "$seen" "$key" && seen+=$key$'\n' || continue
    # A failed action has left no variables, and another machine has other paths, so the tool's other file may count.
    was_in "$sg_acted" "$key" || was_in "$sg_acted" "$tool" || was_in "$first$sg_known" "$key" ||
      { ! was_in "$first" "$tool" && was_in "$sg_known" "$tool"; } || was=$is
    if [[ $was == "$is" ]]; then was_in "$first" "$key" || keep_context first-contexts
    elif [[ $roles == *relies* ]]; then
      sg_shell+=('context was' "$name" "$was" 'context is' "$name" "$is") others+="$name was \"$was\", and is \"$is\" here. "
    fi
    [[ $roles == *follows* ]] && followed+=$key$is$'\n'
  done <<<"$sg_present"
  tell_contexts first first-contexts
  [[ -z $others ]] || sg_status=2 refuse "$others$1" print_receipt
  printf %s "$followed" >"$sg_home/followed-$sg_attempt"
  tell_contexts followed "followed-$sg_attempt"
  sg_shell+=('context followed' '' '')
}
settle_contexts() {
  local roles name is was followed=$(<"$sg_home/followed-$sg_attempt")
  [[ $sg_uses == *switches* || $sg_uses == *watches* ]] || return
  read_contexts
  : >"$sg_home/left-$sg_attempt"
  while IFS=$'\t' read -r roles name is; do [[ $is && $roles == *switches* ]] && keep_context "left-$sg_attempt"; done <<<"$sg_present"
  tell_contexts left "left-$sg_attempt"
  while IFS=$'\t' read -r roles name is; do
    [[ $is && $roles == *watches* ]] && ! was_in "$(<"$sg_home/left-$sg_attempt")" "$name"$'\t' &&
      was_in "$followed" "$name"$'\t' && [[ $was != "$is" ]] && sg_shell+=('context switched' "$name" "$is") sg_failed=1
  done <<<"$sg_present"
}
`

export function targetScript(hasContexts: boolean): string {
  return ADDRESS_SCRIPT + FOLDER_SCRIPT + (hasContexts ? READING + COMPARING : '')
}

/** Gives `cell` for following by hand. It asks first where one of these contexts is not as the last cell left it. */
export function cellThatAsks(uses: Use[]): string {
  const reads = uses.map(
    ({ tool, file, folders, unless = '' }) =>
      `read_context - ${[tool, file, unless, ...folders].map(quoteIfNeeded).join(' ')}`,
  )
  if (!reads.length) return 'cell() { __sg_cell "$@"; }\n'
  return bash`__sg_contexts() (
    ${READING}{ ${[...new Set(reads)].join('; ')}; } 2>/dev/null </dev/null
  )
  cell() {
    local __sg_{name,was,is,status} __sg_now=$'\n'$(sg_passwords= __sg_contexts) __sg_answer=y
    while IFS=$'\t' read -r _ __sg_name __sg_was; do
      __sg_is=\${__sg_now#*$'\t'"$__sg_name"$'\t'} && __sg_is=\${__sg_is%%$'\n'*}
      [[ $__sg_was && $__sg_is && $__sg_is != "$__sg_was" ]] && echo "$__sg_name was \"$__sg_was\", and is \"$__sg_is\" now." >&2 && __sg_answer=
    done <<<"\${__sg_left_contexts-}"
    [[ $__sg_answer ]] || read -rp 'Run the cell there? [y/N] ' __sg_answer </dev/tty
    [[ $__sg_answer == [yY]* ]] || __sg_fail 'nothing ran' || return
    __sg_cell "$@"
    __sg_status=$?
    __sg_left_contexts=$(sg_passwords= __sg_contexts)
    return $__sg_status
  }
  `
}
