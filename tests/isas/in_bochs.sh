#!/usr/bin/env bash
# in_bochs.sh COMMANDS PROGRAM...
#
# Boots Linux on an emulated Sapphire Rapids, and runs the shell COMMANDS there with the PROGRAMs on the path.
# QEMU cannot do this, because it emulates no AVX-512. AMX is off, because Linux needs a CPU feature for it (XFD)
# that Bochs lacks.
set -euo pipefail
root=$(realpath "$(dirname "$0")/../../.tools/bochs")
libraries=$root/usr/lib/x86_64-linux-gnu
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p "$work"/{disc,files/{bin,dev,proc,tmp}}

cp "$root/usr/bin/busybox" "$work/files/bin/"
for program in "${@:2}"; do
  strip -o "$work/files/bin/$(basename "$program")" "$program"
  ldd "$program" | grep -o '/[^ ]*' | xargs cp --parents --dereference -t "$work/files"
done
printf '%s\n' "$1" >"$work/files/commands"
cat >"$work/files/init" <<'INIT'
#!/bin/busybox sh
busybox mount -t proc proc /proc
PATH=/bin busybox sh -e /commands
echo "exit status $?"
busybox stty sane # This waits until the serial port has sent everything.
busybox reboot -f # The triple fault ends Bochs.
INIT
chmod +x "$work/files/init"
(cd "$work/files" && find . | "$root/usr/bin/busybox" cpio -o -H newc 2>/dev/null) >"$work/disc/initrd"

cp "$root"/boot/vmlinuz-* "$work/disc/linux"
cp "$root/usr/lib/ISOLINUX/isolinux.bin" "$root/usr/lib/syslinux/modules/bios/ldlinux.c32" "$work/disc/"
echo "default linux initrd=initrd console=ttyS0,115200 loglevel=1 mitigations=off cryptomgr.notests" \
  "acpi=off clearcpuid=amx_tile panic=-1 reboot=triple" >"$work/disc/isolinux.cfg"
xorriso -as mkisofs -quiet -b isolinux.bin -no-emul-boot -boot-load-size 4 -boot-info-table -o "$work/disc.iso" \
  "$work/disc" 2>/dev/null

cat >"$work/bochsrc" <<SETTINGS
cpu: model=sapphire_rapids, ips=400000000, reset_on_triple_fault=0
megs: 512
romimage: file=$root/usr/share/bochs/BIOS-bochs-latest, options=fastboot
vgaromimage: file=$root/usr/share/vgabios/vgabios.bin
ata0-master: type=cdrom, path=$work/disc.iso, status=inserted
boot: cdrom
com1: enabled=1, mode=file, dev=$work/output
display_library: term
sound: driver=dummy
log: $work/log
panic: action=fatal
error: action=ignore
SETTINGS
# Bochs comes from a newer Debian than this machine may run, so it uses that release's own libraries.
TERM=vt100 TERMINFO=$root/usr/share/terminfo LTDL_LIBRARY_PATH=$libraries/bochs/plugins timeout --signal=KILL "${SECONDS_ALLOWED:-900}" \
  "$libraries/ld-linux-x86-64.so.2" --library-path "$libraries:$libraries/pulseaudio" "$root/usr/bin/bochs-bin" \
  -q -f "$work/bochsrc" </dev/null >/dev/null 2>"$work/errors" || true
tr -d '\r' <"$work/output" || true
if ! grep -qs 'exit status' "$work/output"; then tail "$work/errors" "$work/log" >&2; fi
grep -qs 'exit status 0' "$work/output"
