// A secret such as a database's URL says where to connect, and not only who may. This finds that part of it.
import { namesAPlace } from './names.ts'

/** Matches a host and its port in `user/password@host:1521/db`, and in `host:6379,password=…`. */
const BARE_PLACE = /(?<=^[^\s/:@]+[/:]\S*@)[\w.-]+:\d+\S*$|^[\w.-]+:\d+(?=,)/
/** Matches a URL's host and path, and those of the forms `user:password@tcp(host)/db` and `user/password@//host`. */
const URL_PLACE = /(?::\/\/(?:[^\s"']*@)?|@tcp\(|@\/\/)([^\s"'?#;@]*)/g
const FIELD_NAMES =
  'host|hostname|hostaddr|server|data source|endpoint|port|dbname|db_name|database|initial catalog|project_id|accountname'
/** Matches a field of a connection string, of JSON, of YAML or of `.env`. */
const FIELD = new RegExp(String.raw`(?<![a-z])(?:${FIELD_NAMES})["']?\s*[=:]\s*["']?([^\s;&,"'}]+)`, 'gi')

/**
 * Bash that prints what `addressIn` gives for the name `$1` and the secret `$2`, since in copy and paste only the reader's
 * shell has a secret. `sg_places` and `sg_targets` list the names for which `namesAPlace` holds.
 */
export const ADDRESS_IN_BASH = String.raw`address_in() {
  local -x LC_ALL=C
  local url=$'(://([^[:space:]"\']*@)?|@tcp[(]|@//)' place=$'[^[:space:]"\'?#;@]*' gap=$'["\']?[[:space:]]*[=:][[:space:]]*["\']?' whole
  IFS=$' \t\r\n' read -r -d '' whole <<<"$2"
  {
    printf '%s\n' "$2" | grep -oE "$url$place" | sed -E "s|.*@||; s|^:?//||; s|^tcp[(]||"
    printf '%s\n' "$2" | sed -E "s!$url$place!!g" | grep -oiE "(^|[^a-z])(${FIELD_NAMES})$gap[^[:space:];&,\"'}]+" | sed -E "s/^.[[:alpha:]_ ]+$gap//"
  } | sort | paste -sd ' ' - | grep . && return
  if [[ $whole =~ ^[^[:space:]/:@]+[/:][^[:space:]]*@([[:alnum:]_.-]+:[0-9][^[:space:]]*)$ || $whole =~ ^([[:alnum:]_.-]+:[0-9]+), ]]
  then echo "${'$'}{BASH_REMATCH[1]}"
  elif [[ " $sg_places $(echo $sg_targets) " == *" $1 "* ]]; then printf %s "$whole"
  fi
}
`

/** Returns undefined for a secret that holds no address, such as a password or a token. */
export function addressIn(name: string, secret: string): string | undefined {
  const places = [...secret.matchAll(URL_PLACE), ...secret.replace(URL_PLACE, '').matchAll(FIELD)].map(
    ([, place]) => place,
  )
  const [bare] = BARE_PLACE.exec(secret.trim().slice(0, 2000)) ?? []
  if (places.length || bare) return places.toSorted().join(' ') || bare
  return (namesAPlace(name) && secret.trim()) || undefined
}
