package dev.semel.jdbc.internal.durability;

import dev.semel.jdbc.internal.sql.SqlFailure;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.sql.SQLException;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A file that an embedded database has open. The operating system lets a process keep writing to a deleted file, and
 * those writes are lost when the process ends.
 *
 * <p>It never opens the file, since closing any handle would drop the database's locks.
 */
public final class OpenFile {
    private static final Logger log = LoggerFactory.getLogger(OpenFile.class);

    private final Path path;
    private final Object identity;
    private final AtomicBoolean lost = new AtomicBoolean();

    private OpenFile(Path path, Object identity) {
        this.path = path;
        this.identity = identity;
    }

    /** Returns the file with this name, or null if it does not exist on this machine. */
    public static @Nullable OpenFile named(String name) {
        try {
            Path path = Path.of(name);
            return new OpenFile(path, identityOf(path));
        } catch (IOException | InvalidPathException e) {
            return null;
        }
    }

    /** Returns the file key. Systems without file keys, such as Windows, do not let an open file be deleted. */
    private static Object identityOf(Path path) throws IOException {
        return Objects.requireNonNullElse(
                Files.readAttributes(path, BasicFileAttributes.class).fileKey(), path);
    }

    /** Once this has failed it always fails, because a new file can get the old file's key. */
    public void check() throws SQLException {
        if (!lost.get() && isInPlace()) {
            return;
        }
        String message = path + " was deleted or replaced while it was open, so new records would be lost."
                + " Restore it if you can, and restart";
        if (lost.compareAndSet(false, true)) {
            log.error("Refusing all calls. {}", message);
        }
        throw SqlFailure.REFUSED.exception(message);
    }

    private boolean isInPlace() throws SQLException {
        try {
            return identity.equals(identityOf(path));
        } catch (NoSuchFileException e) {
            return false;
        } catch (IOException e) {
            throw SqlFailure.REFUSED.exception("could not check that the file is in place (" + e + ")");
        }
    }

    public boolean isLost() {
        return lost.get();
    }
}
