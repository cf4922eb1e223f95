// A secret such as a database's URL says where to connect, and not only who may. This finds that part of it.
import { soundsSecret } from '../plan/names.ts'
import { choosesATarget } from '../plan/shell.ts'

const NAMES_A_PLACE =
  /(HOST(NAME)?|ADDR(ESS)?|ENDPOINT|SERVER|DATABASE|CLUSTER|ACCOUNT|PROJECT|BUCKET|TENANT|TARGET|NODE|NAMESPACE|(^|_)IP)(S|_?ID)?$/i
/** Matches a host and its port in `user/password@host:1521/db`, and in `host:6379,password=…`. */
const BARE_PLACE = /(?<=^[^\s/:@]+[/:]\S*@)[\w.-]+:\d+\S*$|^[\w.-]+:\d+(?=,)/
/** Matches a URL's host and path, and those of the forms `user:password@tcp(host)/db` and `user/password@//host`. */
const URL_PLACE = /(?::\/\/(?:[^\s"']*@)?|@tcp\(|@\/\/)([^\s"'?#;@]*)/g
/** Matches a field of a connection string, of JSON, of YAML or of `.env`. */
const FIELD =
  /(?<![a-z])(?:host(?:name|addr)?|server|data source|endpoint|port|dbname|db_name|database|initial catalog|project_id|accountname)["']?\s*[=:]\s*["']?([^\s;&,"'}]+)/gi

/** Returns undefined for a secret that holds no address, such as a password or a token. */
export function addressIn(name: string, secret: string): string | undefined {
  const places = [...secret.matchAll(URL_PLACE), ...secret.replace(URL_PLACE, '').matchAll(FIELD)].map(
    ([, place]) => place,
  )
  const [bare] = BARE_PLACE.exec(secret.trim().slice(0, 2000)) ?? []
  if (places.length || bare) return places.toSorted().join(' ') || bare
  return (NAMES_A_PLACE.test(name) || choosesATarget(name)) && !soundsSecret(name)
    ? secret.trim() || undefined
    : undefined
}
