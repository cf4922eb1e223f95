# Takes secrets out of a receipt. The page never learns a secret, so this has to be done in the reader's shell.
# Its patterns match every form that `forms.ts` lists and every part that `parts.ts` finds, and tests hold them to that.

# A secret stays masked when its variable has been given another value, so the reader's shell remembers each.
learn() {
  [[ $1 == *[![:space:]]* ]] && local each || return
  for each in "${sg_seen[@]}"; do [[ $each == "$1" ]] && return; done
  sg_seen+=("$1")
  remember __sg_memory "sg_seen+=($(printf %q "$1"))"
}

is_secret_name() {
  [[ " $sg_secrets " == *" $1 "* || (" $sg_public " != *" $1 "* && (${1^^} =~ $sg_secret_ending || " $sg_sources " == *" $1 "*)) ]]
}
uncoloured() { printf %s "$1" | LC_ALL=C sed $'s/\e\\[[0-9;:]*[mK]//g'; }

# An undeclared secret, or the password of a URL or a pair in any other text, is none if it is short, or if the pasted text spells it out.
# The text is searched as one line, since a value may stand below its name.
consider() {
  local each user known=$sg_code$sg_remote$sg_head q='\\?["'\'] key="($sg_pair_key)"
  local colon="($key($q:|($q,)?[[:space:]]*($q)?value($q)?:)|(^|[:{,[:cntrl:]])[-+> ]*[-_.[:alnum:]]*$key(:| +=) )"
  is_secret_name "$1" && { [[ " $sg_secrets " == *" $1 "* || (${#2} -ge 8 && $known != *"$2"*) ]] && learn "$2"; return; }
  [[ " $sg_public " == *" $1 "* ]] && sg_open+=$2 || [[ $2 != *:*@* && ! $2 =~ $key|$'\e' ]] || while IFS= read -r each; do
    if [[ $each != :[/\\]* && $each =~ ($key=|$colon\ *)([|\>][-+]?[[:cntrl:]][[:space:]]*)?($q)? ]]; then each=${each#"$BASH_REMATCH"}; [[ $each =~ $sg_no_value ]] || for each in "$each" "${each%%[ ;&,\\]*}"; do [[ ${#each} -lt 8 || $each =~ $sg_no_value || $known$sg_open == *"$each"* ]] || learn "$each"; done; continue; fi
    user=${each#*/*/} each=${user#*:} user=${user%%:*} && [[ ! ${each^^} =~ $sg_no_password && $known$sg_open != *"${each%@}"* ]] && each=${each%@} || continue
    [[ $each != "$user" ]] || each=$user:$each && learn "$each" && [[ $each == *%* ]] && learn "$(printf %b "${each//%/\\x}" 2>/dev/null)"
  done < <(for each in ':\\?/\\?/([^[:space:]/:"]*:[^[:space:]/"]{8,}|[^[:space:]/:"@]*:[-[:alnum:]_+=/]{8,})@(sha256:)?' \
    "($key=|$colon *)(\"[^[:space:]\"]([^\"\\[:cntrl:]]|\\\\.)*|'[^[:space:]'][^'[:cntrl:]]*|($q)?[^[:space:]\"']+)|$colon( *[|>][-+]?[[:cntrl:]][[:space:]]*)?[^[:cntrl:]\"']+"
  do uncoloured "$2" | LC_ALL=C tr '\n' '\r' | LC_ALL=C grep -aoE "$each"; done | LC_ALL=C sort -u)
}

learn_secrets() {
  local name at
  for name in $sg_public; do sg_open+=$(eval "$sg_base" &>/dev/null; builtin printf %s "${!name}"); done
  for name in $sg_secrets $(compgen -e); do consider "$name" "${!name}"; done
  for ((at = 0; at < ${#sg_left[@]}; at += 3)); do name=sg_all_${sg_left[at]}; consider "${sg_left[at]}" "${sg_left[at + 2]}"; consider "${sg_left[at]}" "${!name}"; done
  consider - "$(printf '%s\n' "$sg_out" "$sg_err" "$sg_unread" "${sg_commands[@]}")"
  for ((; sg_with_patterns < ${#sg_seen[@]}; sg_with_patterns++)); do add_secret "${sg_seen[sg_with_patterns]}"; done
}

# Each pattern follows the number of its group that has the part: in JSON, in YAML or .env, among pairs, in a URL, and in a login.
add_secret() {
  local each rest part n=$'\n'
  add_patterns "$1"
  for each in '1"(([^"\]|\\.)*)"( *:)?' "4$n *(- +|(- +|export +)?[[:alnum:]_.-]+( *= *|: +))['\"]?([^$n]*[^$n'\" ])" \
    "3(word|WORD|token|TOKEN|secret|SECRET|[kK]ey|KEY)(=|: +)'?([^[:space:],;&'\"{}]+)" '1://[^[:space:]/:"]*:([^[:space:]"]{4,})@' \
    '1://([^[:space:]/:@]{16,})@' "2(^$n[[:alnum:]_.@-]+:|Bearer |Basic )([^[:space:]/][^[:space:]]*)\$"; do
    rest=$n$1
    while [[ $rest =~ ${each:1} ]]; do
      part=${BASH_REMATCH[${each:0:1}]%%[\'\"] #*} part=${part%% #*} rest=${rest#*"$BASH_REMATCH"}
      [[ $BASH_REMATCH != \"*: && ($each == *@ || ${#part} -ge 8) && $part == *[![:space:]]* && $sg_code$sg_head != *"$part"* && $1 != "$part:$part" ]] || continue
      add_patterns "$part"
      [[ $part != *[%\\]* ]] || { [[ $each == *@ ]] && part=${part//%/\\x}; printf -v part %b "${part//\\\"/\"}" && add_patterns "$part"; }
    done
  done
}

# Shorter lines of a secret, such as a lone brace, would blot out ordinary output.
add_patterns() {
  local LC_ALL=C whole line
  IFS=$' \t\r\n' read -r -d '' whole <<<"$1"
  for line in "$1" "${whole#"$1"}"; do add_encoded "$line"; done
  [[ ${#whole} -gt 256 && $whole == *[$'\r\n']* ]] || add_escaped "$whole"
  while IFS=$' \t' read -r line; do
    [[ ${#line} -lt 4 || $line == "$whole" ]] || { add_escaped "$line" && add_encoded "$line"; }
  done <<<"${1//$'\r'/$'\n'}"
}

# Quoting, JSON, XML and URLs leave letters and digits alone. Any other byte may get quotes and backslashes, or become a code.
add_escaped() {
  local at byte code named pattern= quotes='[\\'\''"$]*'
  for ((at = 0; at < ${#1}; at++)); do
    byte=${1:at:1}
    [[ $byte == [[:alnum:]] ]] && pattern+=$byte && continue
    printf -v code %d "'$byte"
    ((code &= 255))
    printf -v named '%%%02X|%%%02x|%03o|u00%02x' $code $code $code $code
    case $byte in ' ') named+='|[+]' ;; [[:cntrl:]]) named+='|[abtnvfrE]|' ;; [\&\<\>\"\']) named+='|&[#[:alnum:]]+;' ;; esac
    [[ $byte == [\^] ]] && byte='\^' || byte="[$byte]"
    # The first byte of a longer character stands for all of it in `\uXXXX`.
    ((code >= 192)) && named+='|u[0-9a-f]{4}(\\u[0-9a-f]{4})?'
    ((code >= 128 && code < 192)) && named+='|'
    pattern+="$quotes($byte|$named)"
    ((at + 1 < ${#1})) && [[ ${1:at+1:1} == [[:alnum:]] ]] && pattern+=$quotes
  done
  sg_patterns+=("$pattern")
}

# These are hex and base64, which depends on where it starts within a group of three bytes. Lines may end anywhere.
add_encoded() {
  local padding form=$(printf %s "$1" | od -An -vtx1 | tr -d ' \n') at pattern ends=$'[\r\n]*'
  ((${#form} < 8)) || { ((${#form} <= 96)) || form=${form:0:48}[0-9a-f]*${form: -48}; sg_patterns+=("$form" "${form^^}"); }
  for padding in '' x xx; do
    form=$(printf %s "$padding$1" | base64 | tr -d '\n')
    form=${form:0:(${#padding} + ${#1}) * 4 / 3}
    form=${form:(${#padding} * 4 + 2) / 3}
    pattern=
    ((${#form} < 4)) && continue
    for ((at = 0; at < ${#form}; at++)); do
      # The middle of a long form matches any base64, which keeps the pattern small.
      ((at == 24 && ${#form} > 48)) && pattern+=$'[A-Za-z0-9+/_\r\n-]*' at=$((${#form} - 24))
      case ${form:at:1} in +) pattern+='[+-]' ;; /) pattern+='[/_]' ;; *) pattern+=${form:at:1} ;; esac
      ((at + 1 < ${#form})) && pattern+=$ends
    done
    sg_patterns+=("$pattern")
  done
}

# Masks the variables that are named, and succeeds if any held a secret. Colour codes could split one, so they go with it.
mask() {
  local LC_ALL=C each text pattern hole=$'\1\2\1' result=1
  for each in ${sg_patterns+"$@"}; do
    text=${!each}
    [[ $text != *$'\e['* ]] || text=$(uncoloured "$text")
    for pattern in "${sg_patterns[@]}"; do
      # The word for a secret is put in last, since a secret may be a part of that word.
      while [[ $text =~ $pattern && $BASH_REMATCH && $hole != *"$BASH_REMATCH"* ]]; do text=${text//"$BASH_REMATCH"/$hole}; done
    done
    [[ $text == *"$hole"* ]] && printf -v "$each" %s "${text//$hole/[secret]}" && result=0
  done
  return $result
}
