package dev.semel.internal.codec;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.Codec;
import dev.semel.internal.runtime.Events;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Stores a rejection as its message. For a subclass of the declared one, its class's name and the name and value of each
 * field follow. A byte that UTF-8 never has comes between the parts.
 */
public final class RejectionCodec<E extends Throwable> implements Codec<E> {
    private static final char SEPARATOR = 0xFF;

    private final Class<E> type;
    private final Function<String, E> fromMessage;
    private final Map<String, Class<?>> thrownHere = new ConcurrentHashMap<>();
    private final Set<String> reported = ConcurrentHashMap.newKeySet();

    /** An engine's thread need not have the application's class loader. */
    private final @Nullable ClassLoader applicationLoader =
            Thread.currentThread().getContextClassLoader();

    public RejectionCodec(Class<E> type, Function<String, E> fromMessage) {
        this.type = type;
        this.fromMessage = fromMessage;
    }

    @Override
    public byte[] encode(E thrown) {
        List<String> parts = new ArrayList<>(List.of(ExceptionShape.messageOf(thrown)));
        Class<?> actual = thrown.getClass();
        if (actual != type) {
            Optional<Map<String, String>> fields = ExceptionShape.of(actual).fieldsOf(thrown);
            if (fields.isPresent()) {
                thrownHere.put(actual.getName(), actual);
                parts.add(actual.getName());
                fields.get().forEach((name, value) -> parts.addAll(List.of(name, value)));
            } else if (reported.add(actual.getName())) {
                Events.LOG.warn(
                        "Retries get the rejection {} as a {} with its message, because it holds more than text,"
                                + " numbers, times, and records and collections of those. Declare it with a codec of its own",
                        actual.getName(),
                        type.getName());
            }
        }
        return join(parts);
    }

    /** A subclass that a later release no longer has is still a rejection of the declared class. */
    @Override
    public E decode(byte[] stored) {
        List<String> parts = split(stored);
        String message = parts.get(0);
        Map<String, String> fields = new HashMap<>();
        for (int i = 2; i + 1 < parts.size(); i += 2) {
            fields.put(parts.get(i), parts.get(i + 1));
        }
        return (parts.size() == 1 ? Optional.<Class<?>>empty() : subclassNamed(parts.get(1)))
                .flatMap(subclass -> ExceptionShape.of(subclass).make(message, fields))
                .map(type::cast)
                .orElseGet(() -> fromMessage.apply(message));
    }

    /** The name comes from the store, so nothing of its class runs until it is known to be a subclass. */
    private Optional<Class<?>> subclassNamed(String name) {
        Class<?> known = thrownHere.get(name);
        if (known != null) {
            return Optional.of(known);
        }
        return Stream.of(type.getClassLoader(), applicationLoader)
                .flatMap(loader -> load(name, loader).stream())
                .filter(type::isAssignableFrom)
                .findFirst();
    }

    private static Optional<Class<?>> load(String name, @Nullable ClassLoader loader) {
        try {
            return Optional.of(Class.forName(name, false, loader));
        } catch (ClassNotFoundException | LinkageError e) {
            return Optional.empty();
        }
    }

    private static byte[] join(List<String> parts) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        out.writeBytes(parts.get(0).getBytes(UTF_8));
        for (String part : parts.subList(1, parts.size())) {
            out.write(SEPARATOR);
            out.writeBytes(part.getBytes(UTF_8));
        }
        return out.toByteArray();
    }

    private static List<String> split(byte[] stored) {
        return Arrays.stream(new String(stored, ISO_8859_1).split(String.valueOf(SEPARATOR), -1))
                .map(part -> new String(part.getBytes(ISO_8859_1), UTF_8))
                .toList();
    }
}
