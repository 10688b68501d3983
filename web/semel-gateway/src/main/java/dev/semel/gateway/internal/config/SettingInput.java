package dev.semel.gateway.internal.config;

import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;

/**
 * What a user wrote for a setting, in a flag, a variable or the file. Each method reads it as one type, and throws if
 * it is not of that type. For any other type, parse {@link #text()} and throw {@link IllegalArgumentException}.
 */
public interface SettingInput {
    String text();

    /** Reads a list. One value is a list of one. */
    String[] texts();

    /** Reads a list whose items cannot hold a comma, so that commas may also separate them. */
    String[] words();

    boolean bool();

    int count();

    /** Reads a number of bytes, with or without a unit. */
    long size();

    /** Reads a size of less than 2 GiB. */
    int intSize();

    /** Reads HTTP statuses, each as a number, a class such as {@code 4xx}, or a range. */
    int[] statuses();

    Duration duration();

    URI url();

    InetSocketAddress address();

    /** Reads a file's name. In the YAML file, a relative name starts from that file's directory. */
    Path file();

    <E extends Enum<E>> E choice(E[] choices);

    /** Returns what was written for another setting in the same place: the same route, or the whole gateway. */
    Optional<SettingInput> sibling(Setting<?> other);
}
