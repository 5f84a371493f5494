package journal

import (
	"errors"
	"io/fs"

	"omx/shared/fault"
	"omx/shared/jsondoc"
	"omx/shared/safefile"
)

const maxUpstreamFile = 256 << 20

// ReadUpstream decodes one of upstream's JSON files. A missing one leaves value as it is.
func ReadUpstream(base *safefile.Dir, name string, value any) error {
	data, err := base.Read(name, maxUpstreamFile)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	if err := jsondoc.UnmarshalFile(data, value); err != nil {
		return Unimportable(base, name, err)
	}
	return nil
}

// Unimportable returns the error for an upstream file that makes no sense.
func Unimportable(base *safefile.Dir, name string, cause error) error {
	return fault.New(fault.InvalidInput, "%s cannot be imported: %w; repair the file or move it away", base.Path(name), cause)
}
