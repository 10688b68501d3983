package dev.semel.cli.config;

import dev.semel.cli.shell.UsageException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import org.snakeyaml.engine.v2.api.YamlUnicodeReader;

/** Turns a file into text with plain line breaks. */
final class YamlText {
    /** Stands for bytes that are not text. They are harmless in a comment, so only a name or a value is refused. */
    static final char UNDECODABLE = '\ufffd';

    private static final int MAX_BYTES = 1024 * 1024;

    private YamlText() {}

    static String read(Path file) {
        try (InputStream in = Files.newInputStream(file)) {
            byte[] bytes = in.readNBytes(MAX_BYTES + 1);
            if (bytes.length > MAX_BYTES) {
                throw new UsageException(file + " is larger than 1 MiB, which is the limit for a file of settings");
            }
            return decode(bytes).replaceFirst("^\ufeff", "").replaceAll("\r\n?", "\n");
        } catch (NoSuchFileException e) {
            throw new UsageException("--config: There is no file " + file);
        } catch (IOException e) {
            throw new UsageException(
                    "--config: Cannot read " + file + ". Check that it is a file, and its permissions");
        }
    }

    private static String decode(byte[] bytes) throws IOException {
        try (YamlUnicodeReader reader = new YamlUnicodeReader(new ByteArrayInputStream(bytes))) {
            // Reading nothing makes it look for a byte order mark.
            reader.read(new char[0]);
            return new String(bytes, reader.getEncoding());
        }
    }
}
