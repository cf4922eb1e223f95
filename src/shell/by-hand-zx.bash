# Runs a zx script as if it stood in the folder that is named, and takes over the variables that it sets.
zx_script() {
  local __file=$ZX_FILES/$1/cell.mts __set
  mkdir -p "${__file%/*}"
  cat - <(cat <&3) >"$__file" <<'JS'
import 'zx/globals'; $.verbose = true; $.stdio = ['inherit', 'pipe', 'pipe']; const __was = { ...process.env }
process.on('exit', () => Object.entries(process.env).forEach(([name, value]) => value === __was[name] ||
  fs.writeSync(5, `export ${$.quote(`${name}=${value}`)}\n`)))
JS
  { __set=$(node --no-warnings "$__file" 5>&1 >&6); } 6>&1
  eval "$__set"
}
