# Takes secrets out of a receipt. The page never learns a secret, so this has to be done in the reader's shell.
# Its patterns match every form that `src/secrets/forms.ts` lists, and a test holds them to that.

# A secret stays masked when its variable has been given another value, so the reader's shell remembers each.
learn() {
  local each
  [[ $1 == *[![:space:]]* ]] || return
  for each in "${sg_seen[@]}"; do [[ $each == "$1" ]] && return; done
  sg_seen+=("$1")
  remember __sg_memory "sg_seen+=($(printf %q "$1"))"
}

learn_secrets() {
  local name at
  for name in $sg_secrets; do learn "${!name}"; done
  for ((at = 0; at < ${#sg_left[@]}; at += 3)); do
    [[ " $sg_secrets " == *" ${sg_left[at]} "* ]] && learn "${sg_left[at + 2]}"
  done
  for ((; sg_with_patterns < ${#sg_seen[@]}; sg_with_patterns++)); do add_patterns "${sg_seen[sg_with_patterns]}"; done
}

# Shorter lines of a secret, such as a lone brace, would blot out ordinary output.
add_patterns() {
  local LC_ALL=C line shortest=1
  add_base64 "$1"
  [[ $1 == *[![:space:]]*[$'\r\n']*[![:space:]]* ]] && shortest=4
  if ((shortest > 1)); then
    IFS=$' \t\r\n' read -r -d '' line <<<"$1"
    add_base64 "$line"
    ((${#line} > 256)) || add_escaped "$line"
  fi
  while IFS=$' \t' read -r line; do
    ((${#line} < shortest)) && continue
    add_escaped "$line"
    [[ $line == "$1" ]] || add_base64 "$line"
  done <<<"${1//$'\r'/$'\n'}"
}

# Quoting, JSON and URLs leave letters and digits alone. Any other byte may get quotes and backslashes, or become a code.
add_escaped() {
  local at byte code named pattern= quotes='[\\'\''"$]*'
  for ((at = 0; at < ${#1}; at++)); do
    byte=${1:at:1}
    [[ $byte == [[:alnum:]] ]] && pattern+=$byte && continue
    printf -v code %d "'$byte"
    ((code &= 255))
    printf -v named '%%%02X|%%%02x|%03o|u00%02x' $code $code $code $code
    case $byte in ' ') named+='|[+]' ;; [[:cntrl:]]) named+='|[abtnvfrE]|' ;; esac
    [[ $byte == [\^] ]] && byte='\^' || byte="[$byte]"
    # The first byte of a longer character stands for all of it in `\uXXXX`.
    ((code >= 192)) && named+='|u[0-9a-f]{4}(\\u[0-9a-f]{4})?'
    ((code >= 128 && code < 192)) && named+='|'
    pattern+="$quotes($byte|$named)"
    ((at + 1 < ${#1})) && [[ ${1:at+1:1} == [[:alnum:]] ]] && pattern+=$quotes
  done
  sg_patterns+=("$pattern")
}

# The base64 of a secret depends on where it starts within a group of three bytes. Lines may end anywhere.
add_base64() {
  local padding form at pattern ends=$'[\r\n]*'
  for padding in '' x xx; do
    form=$(printf %s "$padding$1" | base64 | tr -d '\n')
    form=${form:0:(${#padding} + ${#1}) * 4 / 3}
    form=${form:(${#padding} * 4 + 2) / 3}
    ((${#form} < 4)) && continue
    pattern=
    for ((at = 0; at < ${#form}; at++)); do
      # The middle of a long form matches any base64, which keeps the pattern small.
      ((at == 24 && ${#form} > 48)) && pattern+=$'[A-Za-z0-9+/_\r\n-]*' at=$((${#form} - 24))
      case ${form:at:1} in +) pattern+='[+-]' ;; /) pattern+='[/_]' ;; *) pattern+=${form:at:1} ;; esac
      ((at + 1 < ${#form})) && pattern+=$ends
    done
    sg_patterns+=("$pattern")
  done
}

# Masks the variables that are named, and succeeds if any held a secret.
mask() {
  local LC_ALL=C each pattern hole=$'\1\2\1' result=1
  for each; do
    for pattern in "${sg_patterns[@]}"; do
      # The word for a secret is put in last, since a secret may be a part of that word.
      while [[ ${!each} =~ $pattern && $BASH_REMATCH && $hole != *"$BASH_REMATCH"* ]]; do
        printf -v "$each" %s "${!each//"$BASH_REMATCH"/$hole}"
        result=0
      done
    done
    ((result)) || printf -v "$each" %s "${!each//$hole/[secret]}"
  done
  return $result
}

