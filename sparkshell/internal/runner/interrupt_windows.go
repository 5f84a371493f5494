package runner

// PassOnCtrlC does nothing: the console tells the calling shell itself.
func PassOnCtrlC(Result) {}
