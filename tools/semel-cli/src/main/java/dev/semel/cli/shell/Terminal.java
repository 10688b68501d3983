package dev.semel.cli.shell;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.internal.Text;
import java.io.BufferedOutputStream;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;

/** A command's variables and standard streams. Results go to standard output, and everything else to standard error. */
public final class Terminal {
    private static final int BUFFER_BYTES = 64 * 1024;
    private static final int FILE_TYPE_MASK = 0xF000;
    private static final int PIPE = 0x1000;

    private final Map<String, String> environment;
    private final InputStream in;
    private final OutputStream out;
    private final PrintStream err;
    private volatile PasswordFilter passwords;
    private volatile LogFormat format = LogFormat.TEXT;

    /** Searches the arguments and the variables for passwords, and hides those on standard error. */
    public Terminal(
            List<String> arguments,
            Map<String, String> environment,
            InputStream in,
            OutputStream out,
            OutputStream err) {
        this.environment = environment;
        this.passwords = PasswordFilter.findIn(arguments, environment);
        this.in = in;
        this.out = new BufferedOutputStream(out, BUFFER_BYTES);
        this.err = new PrintStream(err, true, UTF_8);
    }

    /** Returns this process's terminal. It avoids {@code System.out}, which hides a closed pipe and a full disk. */
    public static Terminal ofProcess(List<String> arguments) {
        return new Terminal(
                arguments,
                System.getenv(),
                System.in,
                new FileOutputStream(FileDescriptor.out),
                new FileOutputStream(FileDescriptor.err));
    }

    /** Returns the environment variables. */
    public Map<String, String> environment() {
        return environment;
    }

    /** Returns standard input. */
    public InputStream in() {
        return in;
    }

    /** Writes a line to buffered standard output, unescaped. Pass a user's text through {@link Text#escape} first. */
    public void println(String line) {
        try {
            out.write(line.getBytes(UTF_8));
            out.write('\n');
        } catch (IOException e) {
            throw cannotWrite(e);
        }
    }

    /** Flushes standard output. */
    public void flush() {
        try {
            out.flush();
        } catch (IOException e) {
            throw cannotWrite(e);
        }
    }

    /** Writes an error or a notice to standard error: on one line, escaped, and without passwords. */
    public void printMessage(String message) {
        if (format == LogFormat.JSON) {
            log(Instant.now(), "ERROR", "dev.semel.cli", message);
        } else {
            err.print("semel: " + oneLine(message) + "\n");
        }
    }

    /** Also hides the passwords in these settings on standard error. Not thread-safe. */
    public void hidePasswords(List<String> settings) {
        PasswordFilter known = passwords;
        passwords = known.and(PasswordFilter.findIn(settings, Map.of()));
    }

    /** Sets the format of every later line on standard error. */
    public void setLogFormat(LogFormat format) {
        this.format = format;
    }

    void log(Instant time, String level, String logger, String message) {
        String line = switch (format) {
            case TEXT -> "%s %-5s %s".formatted(Text.timestamp(time), level, oneLine(message));
            case JSON ->
                new OutputFields()
                        .add("time", time)
                        .add("level", level)
                        .add("logger", logger)
                        .add("message", oneLine(message))
                        .json();
        };
        err.print(line + "\n");
    }

    private String oneLine(String message) {
        return Text.escape(passwords.hide(message).strip().replaceAll("\\s*\\n\\s*", " "));
    }

    private static RuntimeException cannotWrite(IOException cause) {
        return String.valueOf(cause.getMessage()).contains("pipe") || outputIsPipe()
                ? new OutputClosedException()
                : new CommandFailedException("Could not write to standard output: " + cause.getMessage());
    }

    /** Needed on a system that translates the message "Broken pipe". */
    private static boolean outputIsPipe() {
        try {
            return ((Integer) Files.getAttribute(Path.of("/dev/stdout"), "unix:mode") & FILE_TYPE_MASK) == PIPE;
        } catch (IOException | RuntimeException e) {
            return false;
        }
    }
}
