package dev.semel.cli.check;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URLEncoder;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads flags' values as curl does. An error is an {@link IllegalArgumentException} that quotes no value. */
final class CurlSyntax {
    private static final int MAX_FILE_BYTES = 1 << 20;
    private static final Pattern LEFT_UNENCODED = Pattern.compile("[\"<>^`{|}]");

    private final InputStream standardInput;
    private boolean inputTaken;

    CurlSyntax(InputStream standardInput) {
        this.standardInput = standardInput;
    }

    /** Reads a URL. The default scheme is http. */
    static URI url(String text) {
        String url = text.strip().matches("(?s)[\\w+.-]+://.*") ? text.strip() : "http://" + text.strip();
        try {
            return new URI(LEFT_UNENCODED.matcher(url).replaceAll(found -> URLEncoder.encode(found.group(), UTF_8)));
        } catch (URISyntaxException e) {
            throw new IllegalArgumentException("Give a URL, such as http://127.0.0.1:3000/payments", e);
        }
    }

    /**
     * Passes each header to {@code use}. {@code Name;} means an empty value. {@code Name:} means no such header, not
     * even a default one.
     *
     * @return every name that was mentioned, in lower case
     */
    Set<String> headers(List<String> arguments, BiConsumer<String, String> use) {
        Set<String> names = new HashSet<>();
        for (String line : arguments.stream().flatMap(this::headerLines).toList()) {
            boolean empty = line.matches("[^:]+;");
            int end = empty ? line.length() - 1 : line.indexOf(':');
            if (end < 0) {
                throw new IllegalArgumentException("Write it as 'Name: value'");
            }
            String name = line.substring(0, end).strip();
            String value = line.substring(end + 1).strip();
            names.add(name.toLowerCase(Locale.ROOT));
            if (empty || !value.isEmpty()) {
                use.accept(name, value);
            }
        }
        return names;
    }

    /** Reads a value as {@code --data-binary} does: the text, or the file after an {@code @}. */
    byte[] binary(String argument) {
        return argument.startsWith("@") ? read(argument.substring(1)) : argument.getBytes(UTF_8);
    }

    /** Reads a value as {@code --data} does, which drops a file's line breaks. */
    byte[] withoutLineBreaks(String argument) {
        byte[] bytes = binary(argument);
        return argument.startsWith("@")
                ? new String(bytes, ISO_8859_1).replaceAll("[\\r\\n]", "").getBytes(ISO_8859_1)
                : bytes;
    }

    /** Reads a value as {@code --data-urlencode} does: {@code VALUE}, {@code NAME=VALUE} or {@code NAME@FILE}. */
    byte[] urlEncoded(String argument) {
        boolean fromFile = !argument.contains("=") && argument.contains("@");
        int end = argument.indexOf(fromFile ? '@' : '=');
        String rest = argument.substring(end + 1);
        String value = new String(fromFile ? read(rest) : rest.getBytes(UTF_8), ISO_8859_1);
        return ((end > 0 ? argument.substring(0, end) + "=" : "") + URLEncoder.encode(value, ISO_8859_1))
                .getBytes(UTF_8);
    }

    private Stream<String> headerLines(String argument) {
        return argument.startsWith("@")
                ? new String(binary(argument), UTF_8)
                        .replace("\uFEFF", "")
                        .lines()
                        .filter(line -> !line.isBlank())
                : Stream.of(argument);
    }

    private byte[] read(String file) {
        if (file.equals("-") && inputTaken) {
            throw new IllegalArgumentException("Only one flag can read standard input");
        }
        inputTaken |= file.equals("-");
        try (InputStream in = file.equals("-") ? standardInput : new FileInputStream(file)) {
            byte[] bytes = in.readNBytes(MAX_FILE_BYTES + 1);
            if (bytes.length > MAX_FILE_BYTES) {
                throw new IllegalArgumentException("A file may have at most 1 MiB");
            }
            return bytes;
        } catch (IOException e) {
            throw new IllegalArgumentException("Could not read " + e.getMessage(), e);
        }
    }
}
