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
  /** Bash that prints the context in the place `$1`, for copy and paste. It gives what `context-files.ts` gives a runner. */
  script: string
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
    script: 'kubernetes_context "$1"',
  },
  {
    name: 'talosctl',
    programs: /\btalosctl\b/,
    selects: /\bconfig context /,
    writes: new RegExp(String.raw`\bconfig merge |\bgen config\b|${writing('TALOSCONFIG|talos/|talosconfig')}`),
    flag: '--talosconfig',
    variable: 'TALOSCONFIG',
    usual: '~/.talos/config',
    script: 'setting_in "$1" context',
  },
  {
    name: 'docker',
    programs: /\bdocker\b/,
    selects: /\bcontext use\b/,
    variable: 'DOCKER_CONFIG',
    usual: '~/.docker',
    script: String.raw`[[ -d $1 ]] && { setting_in "$1/config.json" currentContext || echo default; }`,
  },
  {
    name: 'gcloud',
    programs: /\b(gcloud|gsutil)\b/,
    selects: /\bconfig set (core\/)?project\b|\bconfigurations (activate|create)\b/,
    variable: 'CLOUDSDK_CONFIG',
    usual: '~/.config/gcloud',
    script: String.raw`sed -n 's/^project *= *//p' "$1/configurations/config_$(tr -d '\r' <"$1/active_config")"`,
  },
  {
    name: 'az',
    programs: /\baz\s/,
    selects: /\baz account set\b/,
    writes: /\baz login\b/,
    variable: 'AZURE_CONFIG_DIR',
    usual: '~/.azure',
    script: String.raw`tr -d '\r\n' <"$1/azureProfile.json" | sed -E 's/"user": *\{[^}]*\}|"managedByTenants": *\[[^]]*\]//g' |
      grep -o '{[^{}]*"isDefault": *true[^{}]*}' | setting_in - name`,
  },
  {
    name: 'terraform',
    programs: /\b(terraform|tofu)\b/,
    selects: /\bworkspace (select|new)\b/,
    variable: 'TF_DATA_DIR',
    usual: '.terraform',
    script: String.raw`[[ -d $1 ]] && { grep . "$1/environment" || echo default; }`,
  },
]
