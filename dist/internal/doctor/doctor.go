// Package doctor checks that Codex can use the products, and says how to fix what it cannot.
package doctor

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"time"

	"omx/dist/internal/guidance"
	"omx/dist/internal/locate"
	"omx/dist/internal/product"
	"omx/dist/internal/scope"
	"omx/shared/userconfig"
	"omx/shared/version"
)

// A checkup is one run of the doctor.
type checkup struct {
	out      io.Writer
	problems int
	layers   []layer // the user's, then the project's
}

// A layer is a scope as it applies here.
type layer struct {
	*scope.Scope
	loaded   bool // Codex reads its config.toml
	guidance *guidance.Document
}

// Run checks the products as Codex would meet them in the working directory.
// It changes nothing, and reports whether it found no problem.
func Run(ctx context.Context, out io.Writer, products []product.Product) bool {
	c := &checkup{out: out}
	c.checkPath()
	c.checkProgram("omx", product.Program{
		Name: "codex", Purpose: "to use the servers", Install: "npm install -g @openai/codex", Optional: true,
	})
	if err := userconfig.Check(); err != nil {
		c.problem("config", err.Error(), "correct that file, then run this again")
	}
	if err := c.load(); err != nil {
		c.problem("config", err.Error(), "correct that file, then run this again")
	} else {
		var setUp []product.Product
		for _, p := range products {
			if c.checkProduct(ctx, p) {
				setUp = append(setUp, p)
			}
		}
		c.checkHooks(setUp)
		c.checkWrapperRules(ctx)
		if len(setUp) == 0 {
			c.problem("config", "no product is set up for Codex here", setupFix(scope.User, ""))
		}
	}

	switch c.problems {
	case 0:
		fmt.Fprintln(out, "No problems found.")
	case 1:
		fmt.Fprintln(out, "1 problem found.")
	default:
		fmt.Fprintf(out, "%d problems found.\n", c.problems)
	}
	return c.problems == 0
}

func (c *checkup) load() error {
	user, err := scope.LoadUser()
	if err != nil {
		return err
	}
	project, err := scope.LoadProject(user)
	if err != nil {
		return err
	}
	for _, s := range []*scope.Scope{user, project} {
		if s == nil {
			continue
		}
		doc, err := guidance.Parse(s.Instructions[0].Text)
		if err != nil {
			return fmt.Errorf("%s: %w", s.Instructions[0].Path, err)
		}
		c.layers = append(c.layers, layer{Scope: s, loaded: s == user || user.Trusts(s), guidance: doc})
	}
	return nil
}

// checkProduct reports whether the product is set up, soundly or not.
func (c *checkup) checkProduct(ctx context.Context, p product.Product) bool {
	registeredIn := c.checkServer(ctx, p)
	advisedIn := c.checkGuidance(p)
	setUp := registeredIn != nil || advisedIn != nil

	binary, err := locate.Installed(p)
	switch {
	case errors.Is(err, locate.ErrNotInstalled):
		c.line("note", p.Name, err.Error())
	case errors.Is(err, locate.ErrDownload):
		c.problem(p.Name, err.Error(), "correct or unset the OMX_NATIVE_ variables")
	case err != nil:
		c.problem(p.Name, err.Error(), "set "+p.Override+" to the path of "+p.Binary+", or unset it")
	case !binary.Ready():
		c.line("note", p.Name, binary.Path+" "+binary.Pending)
	default:
		c.checkBinary(ctx, p, binary.Path)
	}

	switch {
	case !setUp && err == nil:
		c.line("note", p.Name, "not set up; to add it, "+setupFix(scope.User, p.Name))
	case advisedIn != nil && registeredIn == nil && p.Server != nil:
		c.problem(p.Name, p.Server.Name+" is not registered in "+advisedIn.ConfigFile.Path, setupFix(advisedIn.Kind, p.Name))
	case registeredIn != nil && advisedIn == nil && p.Guidance != "":
		c.line("note", p.Name, registeredIn.Instructions[0].Path+" does not mention it; "+setupFix(registeredIn.Kind, p.Name))
	}
	if setUp || err == nil {
		for _, program := range p.Programs {
			c.checkProgram(p.Name, program)
		}
	}
	return setUp
}

func (c *checkup) checkBinary(ctx context.Context, p product.Product, path string) {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	cmd := exec.CommandContext(ctx, path, "--version")
	cmd.WaitDelay = time.Second
	output, err := cmd.Output()
	if err != nil {
		c.problem(p.Name, fmt.Sprintf("%s does not run: %v", path, err), "install "+p.Binary+" again")
		return
	}
	said, _, _ := strings.Cut(strings.TrimSpace(string(output)), "\n")
	if own, ok := strings.CutPrefix(said, p.Binary+" version "); ok && own != version.Version {
		c.line("note", p.Name, path+" is version "+own+", and omx is "+version.Version+"; install both from one release")
		return
	}
	c.line("ok", p.Name, path+" ("+strings.TrimPrefix(said, p.Binary+" ")+")")
}

// checkGuidance returns the innermost scope whose instructions mention the product, if any.
func (c *checkup) checkGuidance(p product.Product) *scope.Scope {
	var found *scope.Scope
	for _, l := range c.layers {
		read := l.Instructions[0]
		if !l.guidance.Has(p.Name) {
			for _, hidden := range l.Instructions[1:] {
				if doc, err := guidance.Parse(hidden.Text); err == nil && doc.Has(p.Name) {
					c.problem(p.Name, read.Path+" hides its line in "+hidden.Path, setupFix(l.Kind, p.Name))
					found = l.Scope
				}
			}
			continue
		}
		found = l.Scope
		if l.CutsOff(l.guidance.End()) {
			c.problem(p.Name, "Codex stops reading "+read.Path+" before the end of our block", guidance.CutOffFix)
			continue
		}
		if word, ok := p.CommandIn(l.guidance.Advice(p.Name)); ok {
			if _, err := exec.LookPath(unquote(word)); err != nil {
				c.problem(p.Name, read.Path+" tells Codex to run "+word+", which cannot be found", setupFix(l.Kind, p.Name))
				continue
			}
		}
		c.line("ok", p.Name, read.Path+" says when to use it")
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
		c.line("ok", subject, program.Name+" is "+path)
	case program.Optional:
		c.line("note", subject, missing+": "+program.Install)
	default:
		c.problem(subject, missing, program.Install)
	}
}

func (c *checkup) line(status, subject, text string) {
	fmt.Fprintf(c.out, "%-8s %s: %s\n", status, subject, text)
}

func (c *checkup) problem(subject, text, fix string) {
	c.problems++
	c.line("PROBLEM", subject, text)
	c.line("", "fix", fix)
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
