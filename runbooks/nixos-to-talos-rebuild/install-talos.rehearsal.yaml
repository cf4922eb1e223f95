inputs:
  CLUSTER: practice
  NODE: 192.0.2.21
  SSH_USER: operator
  TALOS_VERSION: 1.12.6
  SCHEMATIC_ID: 5c4e3a71c5c4e3a71c5c4e3a71c5c4e3a71c5c4e3a71c5c4e3a71c5c4e3a71c0
  FACTORY_URL: https://factory.example
programs:
  ssh: rehearsal/machines.sh
  sudo: rehearsal/machines.sh
  talosctl: rehearsal/machines.sh

faults:
  no-platform:
    description: The kernel's command line names no platform.
    stops: load
    says: platform=metal
    programs:
      ssh:
        - args: ...cmdline-metal-amd64
          stdout: console=tty0
  kernel-not-loaded:
    description: kexec exits 0 with nothing loaded.
    stops: load
    says: ^0$
    programs:
      sudo:
        - args: ... kexec --load ...
  never-left-nixos:
    description: The connection drops, as it does when the node boots, but NixOS is still running.
    stops: boot
    says: connection refused
    programs:
      sudo:
        - args: ... systemctl kexec
          exit: 255
  no-disk:
    description: The image has no driver for the node's disk.
    stops: inspect
    says: Disk
    programs:
      talosctl:
        - args: get disks ...
          stdout: |
            NODE   NAMESPACE   TYPE   ID      VERSION   SIZE    READ ONLY
                   runtime     Disk   loop0   2         73 MB   true
  wrong-schematic:
    description: The node has booted an image without the extensions.
    stops: inspect
    says: schematic
    programs:
      talosctl: [{ args: get extensions ..., stdout: NODE   NAMESPACE   TYPE   ID }]
  no-link:
    description: The image has no driver for the network card that the root names.
    stops: inspect
    says: LinkStatus
    programs:
      talosctl: [{ args: get links ..., stdout: NODE   NAMESPACE   TYPE   ID }]
