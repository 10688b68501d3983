package dev.semel.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintStream;
import java.util.stream.Stream;
import org.opentest4j.TestAbortedException;

/** Finds the programs that {@code scripts/test} installs. Asking for one that is absent skips the test, or fails it in CI. */
public final class Programs {
    private Programs() {}

    /** The program of this name on the {@code PATH}, or where Debian puts servers. */
    public static File find(String name) {
        return Stream.concat(Stream.of(System.getenv("PATH").split(File.pathSeparator)), Stream.of("/usr/sbin"))
                .map(directory -> new File(directory, name))
                .filter(File::canExecute)
                .findFirst()
                .orElseThrow(() -> absent(name + " is not on PATH"));
    }

    /** What to throw when a test cannot run for this reason. */
    public static RuntimeException absent(String reason) {
        String ci = System.getenv().getOrDefault("CI", "");
        if (!ci.isEmpty() && !ci.equals("false")) {
            return new IllegalStateException(reason + ", and CI may leave out no test. Run scripts/test.");
        }
        String notice = "Leaving out a test: " + reason + ". scripts/test installs what is missing.";
        // Surefire sends System.err to a file, but shows what is written to the process's own stream.
        new PrintStream(new FileOutputStream(FileDescriptor.err), true, UTF_8).println("[WARNING] " + notice);
        return new TestAbortedException(notice);
    }
}
