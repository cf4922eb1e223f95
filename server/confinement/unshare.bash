# Sets up the namespaces that `unshare` has just made. Its arguments are a table of mounts, the folder that becomes /dev,
# the number of mount points that stay writable, those mount points, and a command.
set -eu
declare -A kept flags
table=$1 dev=$2
for point in "${@:4:$3}"; do kept[$point]=1; done
shift "$(($3 + 3))"

# A socket may have gone since it was found, so a mount may fail as long as no socket is left.
if [[ -s $table-sockets ]] && ! mount --no-mtab --no-canonicalize --all --fstab "$table-sockets" 2>/dev/null; then
  for point in "${!kept[@]}"; do
    [[ ! -S $point && ! -p $point ]] || { echo "mount: $point cannot be covered" >&2; exit 1; }
  done
fi
mount --no-mtab --no-canonicalize --all --fstab "$table"
mount --no-mtab --no-canonicalize --move "$dev" /dev

# Of several mounts on one point, the last is the one that is seen.
while read -r _ _ _ _ point options _; do
  printf -v point %b "${point//\\/\\0}"
  flags[$point]=$options
done <<<"$(</proc/self/mountinfo)"
[[ ${flags[/]} ]]

for point in "${!flags[@]}"; do
  [[ ${flags[$point]} == rw* && -z ${kept[$point]-} && -e $point ]] || continue
  # With `bind`, only this namespace's mount changes, and not the file system. The kernel wants the other flags repeated.
  options=${flags[$point]/,idmapped/}
  mount --no-mtab --no-canonicalize -o "remount,bind,ro${options#rw}" none "$point"
done

# A small Debian has no `ip`, but always has Perl. The numbers are SIOCSIFFLAGS and IFF_UP.
if type -P ip >/dev/null; then
  ip link set lo up
else
  perl -e 'socket(S, 2, 2, 0) && ioctl(S, 0x8914, $_ = pack("a16 s x22", "lo", 1)) or die "loopback: $!\n"'
fi
exec "$@"
