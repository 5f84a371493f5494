module omx/mcp-codeintel

go 1.26.0

require omx/shared v0.0.0

replace omx/shared => ../shared
