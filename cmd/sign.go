package cmd

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rdbcost/rdbcost/internal/atomicfile"
	"github.com/rdbcost/rdbcost/internal/signature"
	"github.com/rdbcost/rdbcost/internal/textfile"
	"github.com/rdbcost/rdbcost/report"
)

const (
	maxKeyFileBytes = 64 << 10
	// Ed25519 needs all that it signs in memory.
	maxSignedBytes = 256 << 20
)

func newKeygenCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "keygen NAME",
		Short: "Make a key pair for signing budgets, baselines and reports",
		Long: `Make an Ed25519 key pair, as PEM that OpenSSL reads. NAME is the private key,
which signs, and NAME.pub the public key, which verifies. Neither file is ever
overwritten.`,
		Example: "  rdbcost keygen approver",
		Args:    exactArgs("NAME"),
		RunE: func(cmd *cobra.Command, args []string) error {
			private, public, err := signature.NewKeyPair()
			if err != nil {
				return err
			}
			name := args[0]
			if err := createKeyFile(name, private, 0o600); err != nil {
				return err
			}
			if err := createKeyFile(name+".pub", public, 0o644); err != nil {
				return errors.Join(err, os.Remove(name))
			}
			tell(cmd.ErrOrStderr(), fmt.Sprintf("wrote %s (keep it secret) and %[1]s.pub", name))
			return nil
		},
	}
}

func createKeyFile(path string, key []byte, mode fs.FileMode) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s exists, and keygen never overwrites a file: choose another name", path)
	}
	if err != nil {
		return err
	}
	_, err = file.Write(key)
	if err = errors.Join(err, file.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}

func newSignCommand() *cobra.Command {
	var keyPath string
	cmd := &cobra.Command{
		Use:     "sign FILE... --key NAME",
		Short:   "Approve a budget, baseline or report by writing FILE.sig",
		Example: "  rdbcost sign budget.yaml baseline.json --key approver",
		Args:    someFiles,
		RunE: func(cmd *cobra.Command, paths []string) error {
			key, err := parseFile("private key", keyPath, maxKeyFileBytes, signature.ParsePrivateKey)
			if err != nil {
				return err
			}
			for _, path := range paths {
				content, err := readFile("file", path, maxSignedBytes)
				if err != nil {
					return err
				}
				if err := atomicfile.Write(cmd.Context(), path+".sig", writeBytes(key.Sign(content))); err != nil {
					return err
				}
				tell(cmd.ErrOrStderr(), "wrote "+path+".sig")
			}
			return nil
		},
	}
	cmd.Flags().StringVar(&keyPath, "key", "", "the private key `file` from keygen")
	cobra.CheckErr(cmd.MarkFlagRequired("key"))
	return cmd
}

func newVerifyCommand() *cobra.Command {
	var keyPath string
	cmd := &cobra.Command{
		Use:     "verify FILE... --public-key NAME.pub",
		Short:   "Check that a file is the one that was signed",
		Long:    "Check each FILE against FILE.sig. A missing or wrong signature is exit 1.",
		Example: "  rdbcost verify capacity.html --public-key approver.pub",
		Args:    someFiles,
		RunE: func(cmd *cobra.Command, paths []string) error {
			key, err := readPublicKey(keyPath)
			if err != nil {
				return err
			}
			for _, path := range paths {
				content, err := readFile("file", path, maxSignedBytes)
				if err != nil {
					return err
				}
				if err := verifyContent(key, path, content); err != nil {
					return fmt.Errorf("%s: %w", path, err)
				}
				fmt.Fprintf(cmd.OutOrStdout(), "%s: good signature\n", report.Printable(path))
			}
			return nil
		},
	}
	cmd.Flags().StringVar(&keyPath, "public-key", "", "the public key `file` from keygen")
	cobra.CheckErr(cmd.MarkFlagRequired("public-key"))
	return cmd
}

func someFiles(cmd *cobra.Command, args []string) error {
	return exactArgs("FILE")(cmd, args[:min(len(args), 1)])
}

func readPublicKey(path string) (signature.PublicKey, error) {
	return parseFile("public key", path, maxKeyFileBytes, signature.ParsePublicKey)
}

// verifyContent checks what was read from path against the signature beside it.
func verifyContent(key signature.PublicKey, path string, content []byte) error {
	signatureFile, err := readFile("signature", path+".sig", maxKeyFileBytes)
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("not signed: %s.sig is missing; rdbcost sign writes it", path)
	}
	if err != nil {
		return err
	}
	if err := key.Verify(content, signatureFile); err != nil {
		return fmt.Errorf("bad signature: %w", err)
	}
	return nil
}

// parseFile reads a file once, and names it in any error by its role and path.
func parseFile[T any](role, path string, limit int64, parse func([]byte) (T, error)) (parsed T, err error) {
	content, err := readFile(role, path, limit)
	if err != nil {
		return parsed, err
	}
	if parsed, err = parse(content); err != nil {
		err = fmt.Errorf("%s %s: %w", role, path, err)
	}
	return parsed, err
}

func readFile(role, path string, limit int64) ([]byte, error) {
	if strings.Contains(path, "-----BEGIN") { // an error would print it
		return nil, fmt.Errorf("give the path of the %s, not a key's text", role)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the %s: %w", role, err)
	}
	defer file.Close()
	content, err := textfile.ReadRaw(file, limit)
	if err != nil {
		return nil, fmt.Errorf("cannot read the %s %s: %w", role, path, err)
	}
	return content, nil
}

func writeBytes(content []byte) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	}
}
