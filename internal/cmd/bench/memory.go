package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"
)

var peakResident = regexp.MustCompile(`VmHWM:\s*(\d+) kB`)

// watchPlugin samples the hcloudx plugin that runs in dir. The function it returns ends the watch
// and gives the peak in MB, which is zero on a system without /proc.
func watchPlugin(dir string) func() float64 {
	stop, peak := make(chan struct{}), make(chan float64)
	go func() {
		var highest float64
		for {
			select {
			case <-stop:
				peak <- highest
				return
			case <-time.After(100 * time.Millisecond):
				highest = max(highest, pluginPeakMB(dir))
			}
		}
	}()
	return func() float64 {
		close(stop)
		return <-peak
	}
}

// pluginPeakMB ignores errors, since processes come and go while it looks.
func pluginPeakMB(dir string) float64 {
	processes, _ := filepath.Glob("/proc/[0-9]*")
	for _, process := range processes {
		if program, _ := os.Readlink(process + "/exe"); filepath.Base(program) != "pulumi-resource-hcloudx" {
			continue
		}
		workDir, _ := os.Readlink(process + "/cwd")
		status, _ := os.ReadFile(process + "/status")
		if match := peakResident.FindSubmatch(status); match != nil && strings.HasPrefix(workDir, dir) {
			kibibytes, _ := strconv.ParseFloat(string(match[1]), 64)
			return kibibytes * 1024 / 1e6
		}
	}
	return 0
}
