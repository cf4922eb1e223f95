// Does what most cells do and then ends, which leaves the bytecode for that in the cache.
import './zx-libraries.ts'
import { $, YAML } from 'zx'

YAML.parse(String(await $`echo ${'a: [1]'}`))
