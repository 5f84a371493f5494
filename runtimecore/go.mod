module omx/runtimecore

go 1.26.0

require (
	github.com/go-json-experiment/json v1.27.2
	go.etcd.io/bbolt v1.5.0
	omx/shared v0.0.0
)

require (
	golang.org/x/sys v0.50.0 // indirect
	golang.org/x/text v0.44.0 // indirect
)

replace omx/shared => ../shared
