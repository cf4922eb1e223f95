// The tools that keep their target in a file, which a command in any other terminal can switch.

export type ToolName = 'kubectl' | 'talosctl' | 'docker' | 'gcloud' | 'az' | 'terraform'

export interface Tool {
  name: ToolName
  /** Matches the programs that follow this tool's context. */
  programs: RegExp
  /** Matches the commands that choose its context, whatever it was. */
  selects: RegExp
  /** Matches the other commands that may change it. */
  writes?: RegExp
  /** The option that names another file. */
  flag?: string
  /** The variable that names the tool's file or folder, and where that is otherwise. */
  variable: string
  usual: string
}

/** Matches a command that writes to the place that this pattern names. */
const writing = (place: string): string => String.raw`(\b(cp|mv|scp|rsync|tee|ln|install|sed|yq)\b|>).*(${place})`

export const TOOLS: Tool[] = [
  {
    name: 'kubectl',
    programs: /\b(kubectl|helm|flux|cilium)\b/,
    selects: /\bconfig (use-context|use) |\bkubectx [\w"$]/,
    writes: new RegExp(
      String.raw`\bconfig (set|set-context|set-cluster) |\bkubens [\w"$]|[ -]kubeconfig(?<!--kubeconfig)\b|get-credentials|` +
        String.raw`\b(kind create|k3d cluster create|minikube start|eksctl create|oc login|kube login)\b|` +
        writing('KUBECONFIG|kube/|kubeconfig'),
    ),
    flag: '--kubeconfig',
    variable: 'KUBECONFIG',
    usual: '~/.kube/config',
  },
  {
    name: 'talosctl',
    programs: /\btalosctl\b/,
    selects: /\bconfig context /,
    writes: new RegExp(String.raw`\bconfig merge |\bgen config\b|${writing('TALOSCONFIG|talos/|talosconfig')}`),
    flag: '--talosconfig',
    variable: 'TALOSCONFIG',
    usual: '~/.talos/config',
  },
  {
    name: 'docker',
    programs: /\bdocker\b/,
    selects: /\bcontext use\b/,
    variable: 'DOCKER_CONFIG',
    usual: '~/.docker',
  },
  {
    name: 'gcloud',
    programs: /\b(gcloud|gsutil)\b/,
    selects: /\bconfig set (core\/)?project\b|\bconfigurations (activate|create)\b/,
    variable: 'CLOUDSDK_CONFIG',
    usual: '~/.config/gcloud',
  },
  {
    name: 'az',
    programs: /\baz\s/,
    selects: /\baz account set\b/,
    writes: /\baz login\b/,
    variable: 'AZURE_CONFIG_DIR',
    usual: '~/.azure',
  },
  {
    name: 'terraform',
    programs: /\b(terraform|tofu)\b/,
    selects: /\bworkspace (select|new)\b/,
    variable: 'TF_DATA_DIR',
    usual: '.terraform',
  },
]
