module omx/e2e

go 1.26.0

require (
	github.com/go-json-experiment/json v1.27.2
	omx/shared v0.0.0
)

require (
	github.com/BurntSushi/toml v1.6.0 // indirect
	github.com/rogpeppe/go-internal v1.16.0 // indirect
	golang.org/x/sys v0.50.0 // indirect
	golang.org/x/text v0.44.0 // indirect
	golang.org/x/tools v0.52.0 // indirect
)

replace omx/shared => ../shared
