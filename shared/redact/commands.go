package redact

import (
	"regexp"
	"strings"
	"sync"
)

// passwordOption is a place in a program's command line that takes a secret.
type passwordOption struct {
	// programs are how the command starts. Each also covers longer names, as mysql does mysqldump.
	programs []string
	// before matches what comes right before the secret.
	before func() *regexp.Regexp
}

func option(before string, programs ...string) passwordOption {
	return passwordOption{programs, lazily(`\s` + before)}
}

var passwordOptions = sync.OnceValue(func() []passwordOption {
	const (
		gap  = `(?:=|[ \t]*)`
		user = `\\?["']?[^\s:"']*`
	)
	return []passwordOption{
		option(`-p`, "mysql", "mariadb", "7z"), // after a space comes a database or a file
		option(`-p[ \t]*`, "sshpass"),
		option(`-p`+gap, " login ", "mongo", "cqlsh", "cypher-shell"), // docker, podman, az, oc and others log in alike
		option(`-P[ \t]*`, "sqlcmd", "bcp ", "zip ", "unzip ", "ipmitool"),
		option(`-w[ \t]*`, "ldap"),
		option(`(?:-a|--pass)[ \t]+`, "redis-cli", "valkey-cli"),
		option(`(?:-[a-zA-Z]*[uU]|--(?:proxy-)?user)`+gap+user+`:`, "curl"),
		option(`(?:-b|--cookie)`+gap+`\\?["']?[\w.-]+=`, "curl"),
		option(`(?:-a|--auth)`+gap+user+`:`, "http ", "https ", "xh "),
		option(`(?:-U|--user)`+gap+user+`%`, "smbclient", "rpcclient"),
		option(`-pass(?:in|out|word)?[ \t]+["']?pass:`, "openssl"),
		option(`-(?:src|dest)?(?:store|key)pass[ \t]+`, "keytool", "jarsigner"),
		option(`-[a-zA-Z]*(?:n[a-zA-Z]*b|b[a-zA-Z]*n)[a-zA-Z]*[ \t]+\S+[ \t]+`, "htpasswd"), // prints: user, password
		option(`-[a-mo-zA-Z]*b[a-mo-zA-Z]*(?:[ \t]+\S+){2}[ \t]+`, "htpasswd"),              // file, user, password
		option(`(?:-b|--body)`+gap, "gh secret set"),
		option(`(?:\S*secret_access_key|\S*session_token|\S*_authToken)[ \t]+`, "aws configure set", "npm config set"),
	}
})

// commandRest matches the rest of a command: up to an operator, or a line end that no backslash continues.
var commandRest = lazily("^(?:'[^'\n]*'|\"[^\"\n]*\"|\\\\\r?\n|[^;|&`\n])*")

// commandPasswords finds the secrets that programs take as options, such as mysql's -p.
func commandPasswords(text string) []span {
	var found []span
	for _, o := range passwordOptions() {
		for _, program := range o.programs {
			for _, command := range commandsOf(text, program) {
				if secret, ok := o.secretIn(text, command); ok {
					found = append(found, secret)
				}
			}
		}
	}
	return found
}

// commandsOf returns each stretch of text that a program's name starts.
func commandsOf(text, program string) []span {
	var commands []span
	for at := 0; ; {
		next := strings.Index(text[at:], program)
		if next < 0 {
			return commands
		}
		start := at + next
		at = start + len(program)
		if !startsWord(text, start) {
			continue
		}
		at += len(commandRest().FindString(text[at:]))
		commands = append(commands, span{start, at})
	}
}

func startsWord(text string, at int) bool {
	if at == 0 || text[at] == ' ' || strings.HasSuffix(text[:at], `\n`) {
		return true
	}
	return !isNameRune(rune(text[at-1]))
}

// secretIn takes the option's first use alone: a later one belongs to the program that this one starts.
func (o passwordOption) secretIn(text string, command span) (span, bool) {
	match := o.before().FindStringIndex(text[command.start:command.end])
	if match == nil {
		return span{}, false
	}
	s := setting{sign: "=", valueAt: command.start + match[1]}
	s.readValue(text[s.valueAt:min(command.end, s.valueAt+maxValue)])
	isSecret := !s.isPlaceholder() && !strings.HasPrefix(s.value, "-") && !portMapping().MatchString(s.value)
	return s.span(text[:command.end]), isSecret
}

// portMapping matches the value of docker's -p, which often follows a container named after a database.
var portMapping = lazily(`^[\d.]+(?::\d+)+$`)
