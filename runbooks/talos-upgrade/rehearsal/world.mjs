// The state of the pretend module. What its nodes run is in the files that the library's other stand-ins read.
import fs from 'node:fs'
import path from 'node:path'

export const fault = process.env.REHEARSAL_FAULT ?? ''
export const args = process.argv.slice(2)
export const call = args.filter((arg) => !arg.startsWith('-chdir=')).join(' ')

export const VIP = '192.0.2.10'
export const INSTALLER = 'factory.example/installer/5c4e3a71c'
export const NODES = [
  { name: 'control-1', address: '192.0.2.11', role: 'controlplane' },
  { name: 'control-2', address: '192.0.2.12', role: 'controlplane' },
  { name: 'control-3', address: '192.0.2.13', role: 'controlplane' },
  { name: 'worker-1', address: '192.0.2.21', role: 'worker' },
]

const FILE = path.join(process.env.REHEARSAL_STATE ?? '', 'world.json')
const START = {
  applied: { installer: `${INSTALLER}:v1.11.6`, kubernetes: '1.33.5', steps: /** @type {string[]} */ ([]) },
  applies: 0,
}

/** @type {typeof START} */
export const world = fs.existsSync(FILE) ? JSON.parse(fs.readFileSync(FILE, 'utf8')) : START

export function save() {
  fs.writeFileSync(FILE, JSON.stringify(world))
}

/** @type {(name: string, value: string) => void} */
export function setFact(name, value) {
  fs.writeFileSync(path.join(path.dirname(FILE), name), `${value}\n`)
}

/**
 * @param {{ name: string, role: string }} node
 * @param {{ installer: string, kubernetes: string }} images
 */
export function machineConfig({ name, role }, { installer, kubernetes }) {
  if (fault.endsWith('-in-documents')) {
    const documents = [
      `version: v1alpha1\nmachine:\n    type: ${role}\n`,
      `kind: UnattendedInstallConfig\ninstaller:\n    image: ${installer}\n`,
      `kind: KubeletConfig\nimage: registry.example/kubelet:v${kubernetes}\n`,
      `kind: KubeAPIServerConfig\nimage: registry.example/kube-apiserver:v${kubernetes}\n`,
    ]
    return documents.slice(0, role === 'controlplane' ? 4 : 3).join('---\n')
  }
  const apiServer = `cluster:\n    apiServer:\n        image: registry.example/kube-apiserver:v${kubernetes}\n`
  return `version: v1alpha1
machine:
    type: ${role}
    token: pretend-machine-token
    kubelet:
        image: registry.example/kubelet:v${kubernetes}
    network:
        hostname: ${name}
    install:
        image: ${installer}
${role === 'controlplane' ? apiServer : ''}`
}

/** @type {(message: string, code?: number) => never} */
export function fail(message, code = 1) {
  console.error(message)
  process.exit(code)
}

export function unknownCall() {
  fail(`This stand-in does not know: ${call}`, 97)
}
