#!/bin/sh
# Stands in for each program that the production example's boot script calls, under that program's name.
# It starts no other program and opens no connection. The current folder holds the made-up machine's clock and log.
#   API_STATUS       what /readyz answers. With 000, nothing answers
#   API_AFTER        the seconds after the boot until it does
#   DELETE_STATUS    what deleting a Node answers
#   INTERFACE_AFTER  the seconds after the boot until the private interface is attached
#   INSTALLER        ok, missing, or fails if k3s's first start does
read -r uptime <clock

case ${0##*/} in
date) echo $((BOOT_TIME + uptime)) ;;
sleep) echo $((uptime + $1)) >clock ;;
hostname) echo node ;;
cut) echo token ;;
networkctl) : >configured ;;
ip)
	if [ -e configured ] && [ "$uptime" -ge "$INTERFACE_AFTER" ]; then
		echo '3: enp7s0    inet 10.0.1.9/32 brd 10.0.1.9 scope global dynamic enp7s0'
	fi
	;;
k3s)
	[ "$INSTALLER" != missing ] || exit 127
	case $* in *"scale deployment coredns"*) echo "scale coredns" >>log ;; esac
	;;
curl)
	for url; do :; done
	case $url in
	https://get.k3s.io)
		[ "$INSTALLER" != missing ] || exit 22
		# shellcheck disable=SC2016 # The shell that runs the installer expands these.
		echo 'echo "install $INSTALL_K3S_VERSION $*" >>log; [ "$INSTALLER" = ok ]'
		;;
	*/readyz)
		[ "$API_STATUS" != 000 ] && [ "$uptime" -ge "$API_AFTER" ] || exit 52
		case $1 in -*f*) [ "$API_STATUS" = 200 ] || exit 22 ;; esac
		;;
	*/api/v1/nodes/*)
		echo "DELETE $url" >>log
		printf %s "$DELETE_STATUS"
		;;
	*) exit 6 ;;
	esac
	;;
esac
