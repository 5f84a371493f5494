package afteredit

import (
	"unsafe"

	"golang.org/x/sys/windows"
)

func describeProcess(pid int) (name string, parent int, err error) {
	snapshot, err := windows.CreateToolhelp32Snapshot(windows.TH32CS_SNAPPROCESS, 0)
	if err != nil {
		return "", 0, err
	}
	defer windows.CloseHandle(snapshot)
	entry := windows.ProcessEntry32{Size: uint32(unsafe.Sizeof(windows.ProcessEntry32{}))}
	err = windows.Process32First(snapshot, &entry)
	for err == nil && int(entry.ProcessID) != pid {
		err = windows.Process32Next(snapshot, &entry)
	}
	return windows.UTF16ToString(entry.ExeFile[:]), int(entry.ParentProcessID), err
}
