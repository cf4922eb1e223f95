// The programs that runbooks commonly call. A line that starts with one of them is likely to be a command.

function setOf(names: string): ReadonlySet<string> {
  return new Set(names.trim().split(/\s+/))
}

export const PROGRAMS = setOf(`
  ansible ansible-playbook apk apt apt-get apt-key argocd awk aws az base64 bash blkid bosh brew btrfs bundle cargo cat cd
  ceph certbot cf chattr chgrp chkconfig chmod chown chroot cilium composer consul cp createrepo crontab cryptsetup ctr curl
  dd df dig dmesg dnf docker docker-compose dpkg du echo ethtool fdisk ffmpeg firewall-cmd flux fsck gcloud gem gh git gluster
  gpg gradle grep groupadd gsutil gunzip gzip helm heroku htpasswd ifconfig iptables java jq juju k3s k9s keytool killall
  kustomize ln ls lsblk lsof lvcreate lvextend lxc mdadm microk8s minikube mkdir mkfs mktemp modprobe mongo mongodump
  mongorestore mongosh mv mvn mysql mysqldump nano nc netstat nft nix nixos-rebuild nmcli nodetool nomad npm npx nslookup oc
  openssl openstack pacman parted perl pg_basebackup pg_dump pg_dumpall pg_restore pg_upgrade pgbackrest pgrep php pip pip3
  pkg pkill pnpm podman printf ps psql pulumi pvcreate pwd python python3 rados rake rbd rclone resize2fs restic rm rmdir rpm
  rsync ruby salt scp sed sh sha256sum snap sops ss ssh ssh-copy-id ssh-keygen su sudo swapoff swapon tar tcpdump tee
  terraform tofu ufw umount uname unset unzip useradd userdel usermod vagrant velero vi vim virsh wc wget whoami xargs yarn yq
  yum zfs zpool zypper`)

/** These programs are English words too, with which a comment, a line of output or a setting may well start. */
export const WORDS_AND_PROGRAMS = setOf(`
  alias clear cut date diff env exit export file find free go head history host hostname id install ip kill kind less make
  more mount node open passwd patch ping read reboot route service set shutdown sleep sort source stat sync tail test time
  top touch tree type uptime vault wait watch which zip`)

/** Matches the names that are given to few things but programs, such as `etcdctl`, `kubeadm` and `redis-cli`. */
export const PROGRAM_NAME = /(ctl|adm|[-_]cli|[-_]admin|\.(sh|py|pl|rb))$/
