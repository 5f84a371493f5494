// Package doctor checks that Codex can use the products, and says how to fix what it cannot.
package doctor

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"time"

	"omx/dist/internal/guidance"
	"omx/dist/internal/installation"
	"omx/dist/internal/locate"
	"omx/dist/internal/product"
	"omx/dist/internal/scope"
	"omx/shared/userconfig"
	"omx/shared/version"
)

// versionDeadline is how long a program may take to print its version.
const versionDeadline = 10 * time.Second

// A checkup is one run of the doctor.
type checkup struct {
	Report
	layers installation.Layers
}

// Run checks the products as Codex would meet them in the working directory. It changes nothing.
func Run(ctx context.Context) *Report {
	c := new(checkup)
	c.checkPath()
	c.checkCodex(ctx)
	_, configErr := userconfig.LoadAutomatic() // also checks the syntax and the tables' names
	if configErr != nil {
		c.problem("config", configErr.Error(), "correct that file; until then the hooks do nothing")
	}
	layers, err := installation.Load()
	if err != nil {
		c.problem("config", err.Error(), "correct that file, then run this again")
		return &c.Report
	}
	c.layers = layers
	if configErr == nil {
		c.checkHooks()
	}
	anySetUp := false
	for _, p := range product.All() {
		anySetUp = c.checkProduct(ctx, p) || anySetUp
	}
	if !anySetUp {
		c.problem("config", "no product is set up for Codex here", setupFix(scope.User, ""))
	}
	c.checkWrapperRules(ctx)
	return &c.Report
}

// checkProduct reports whether the product is set up, soundly or not.
func (c *checkup) checkProduct(ctx context.Context, p product.Product) bool {
	registeredIn := c.checkServer(ctx, p)
	advisedIn := c.checkGuidance(p)
	setUp := registeredIn != nil || advisedIn != nil

	binary, err := locate.Installed(p)
	switch {
	case errors.Is(err, locate.ErrNotInstalled):
		c.note(p.Name, "not installed; "+locate.Invocation()+" which "+p.Name+" says where it was looked for")
	case errors.Is(err, locate.ErrDownload):
		c.problem(p.Name, err.Error(), "correct or unset the OMX_NATIVE_ variables")
	case err != nil:
		c.problem(p.Name, err.Error(), "set "+p.Override+" to the path of "+p.Binary+", or unset it")
	case !binary.Ready():
		c.note(p.Name, binary.Path+" "+binary.Pending)
	default:
		if c.checkBinary(ctx, p, binary.Path) {
			c.checkData(ctx, p)
		}
	}

	switch {
	case !setUp && err == nil:
		c.note(p.Name, "not set up; to add it, "+setupFix(scope.User, p.Name))
	case advisedIn != nil && registeredIn == nil && p.Server != nil:
		c.problem(p.Name, p.Server.Name+" is not registered in "+advisedIn.ConfigFile.Path, setupFix(advisedIn.Kind, p.Name))
	case registeredIn != nil && advisedIn == nil && p.Guidance != "":
		c.note(p.Name, registeredIn.Instructions[0].Path+" does not mention it; "+setupFix(registeredIn.Kind, p.Name))
	}
	if setUp || err == nil {
		for _, program := range p.Programs {
			c.checkProgram(p.Name, program)
		}
	}
	return setUp
}

// checkData reports the project's files that the product cannot read.
func (c *checkup) checkData(ctx context.Context, p product.Product) {
	if p.StatusRow == "" {
		return
	}
	if _, err := locate.Glance(ctx, p); err != nil && !errors.Is(err, locate.ErrNotInstalled) {
		c.problem(p.Name, err.Error(), "do as that says, then run this again")
	}
}

// checkBinary reports whether the binary runs and is of omx's own version.
func (c *checkup) checkBinary(ctx context.Context, p product.Product, path string) bool {
	ctx, cancel := context.WithTimeout(ctx, versionDeadline)
	defer cancel()
	cmd := exec.CommandContext(ctx, path, "--version")
	cmd.WaitDelay = time.Second
	output, err := cmd.Output()
	if err != nil {
		c.problem(p.Name, fmt.Sprintf("%s does not run: %v", path, err), "install "+p.Binary+" again")
		return false
	}
	said, _, _ := strings.Cut(strings.TrimSpace(string(output)), "\n")
	if own, ok := strings.CutPrefix(said, p.Binary+" version "); ok && own != version.Version {
		c.note(p.Name, path+" is version "+own+", and omx is "+version.Version+"; install both from one release")
		return false
	}
	c.pass(p.Name, path+" ("+strings.TrimPrefix(said, p.Binary+" ")+")")
	return true
}

// checkGuidance returns the innermost scope whose instructions mention the product, if any.
func (c *checkup) checkGuidance(p product.Product) *scope.Scope {
	var found *scope.Scope
	for _, l := range c.layers {
		read := l.Instructions[0]
		if !l.Guidance.Has(p.Name) {
			for _, hidden := range l.Instructions[1:] {
				if doc, err := guidance.Parse(hidden.Text); err == nil && doc.Has(p.Name) {
					c.problem(p.Name, read.Path+" hides its line in "+hidden.Path, setupFix(l.Kind, p.Name))
					found = l.Scope
				}
			}
			continue
		}
		found = l.Scope
		if l.CutsOff(l.Guidance.End()) {
			c.problem(p.Name, "Codex stops reading "+read.Path+" before the end of our block", guidance.CutOffFix)
			continue
		}
		if word, ok := p.CommandIn(l.Guidance.Advice(p.Name)); ok {
			if _, err := exec.LookPath(unquote(word)); err != nil {
				c.problem(p.Name, read.Path+" tells Codex to run "+word+", which cannot be found", setupFix(l.Kind, p.Name))
				continue
			}
		}
		c.pass(p.Name, read.Path+" says when to use it")
	}
	return found
}

// unquote undoes proc.Quote.
func unquote(word string) string {
	return strings.ReplaceAll(strings.TrimSuffix(strings.TrimPrefix(word, "'"), "'"), `'\''`, "'")
}

func (c *checkup) checkProgram(subject string, program product.Program) {
	path, err := exec.LookPath(program.Name)
	missing := program.Name + " is not on PATH, and is needed " + program.Purpose
	switch {
	case err == nil:
		c.pass(subject, program.Name+" is "+path)
	case program.Optional:
		c.note(subject, missing+": "+program.Install)
	default:
		c.problem(subject, missing, program.Install)
	}
}

// setupFix spells the setup command for one product, or for all if name is empty.
func setupFix(kind, name string) string {
	fix := "run " + locate.Invocation() + " setup"
	if kind != scope.User {
		fix += " --scope " + kind
	}
	if name != "" {
		fix += " --only " + name
	}
	return fix
}
