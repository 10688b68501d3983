package dev.semel.spring.internal.durable;

import dev.semel.Codec;
import dev.semel.spring.JsonCodecs;
import dev.semel.spring.internal.InputTooLargeException;
import dev.semel.spring.internal.declaration.MethodDeclaration;
import dev.semel.spring.internal.result.MapperCodecs;
import dev.semel.spring.internal.result.ResultType;
import dev.semel.spring.internal.result.RoundTripCheck;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.lang.reflect.Array;
import java.lang.reflect.Parameter;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Stores the arguments of a durable method: a version, their count, and for each its parameter's name, its length and its
 * bytes. The names let a deploy add, remove, reorder or rename parameters.
 */
public final class ArgumentsCodec implements Codec<StoredArguments> {
    private static final int VERSION = 1;
    private static final int NULL = -1;

    /** The name of every parameter of a class that was compiled without {@code -parameters}. */
    private static final String UNNAMED = "";

    private final MethodDeclaration method;
    private final int maxBytes;
    private final List<String> names;
    private final List<Codec<Object>> codecs;

    /** Refuses a parameter whose type shows that it cannot be stored. */
    public ArgumentsCodec(MethodDeclaration method, JsonCodecs json, int maxBytes) {
        this.method = method;
        this.maxBytes = maxBytes;
        names = Arrays.stream(method.method().getParameters())
                .map(parameter -> parameter.isNamePresent() ? parameter.getName() : UNNAMED)
                .toList();
        codecs = method.parameterIndexes().mapToObj(i -> codecOf(i, json)).toList();
    }

    /** Encodes the arguments of a call. Throws {@link IllegalArgumentException} unless each reads back unchanged. */
    public StoredArguments store(@Nullable Object[] values) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (DataOutputStream out = new DataOutputStream(bytes)) {
            out.writeByte(VERSION);
            out.writeByte(values.length);
            for (int i = 0; i < values.length; i++) {
                Object value = values[i];
                byte[] encoded = value == null ? new byte[0] : encodeArgument(i, value);
                out.writeUTF(names.get(i));
                out.writeInt(value == null ? NULL : encoded.length);
                out.write(encoded);
            }
        } catch (IOException impossible) {
            throw new AssertionError(impossible);
        }
        checkSize(bytes.size());
        return new StoredArguments(values, bytes.toByteArray());
    }

    @Override
    public byte[] encode(StoredArguments arguments) {
        return arguments.bytes();
    }

    @Override
    public StoredArguments decode(byte[] bytes) throws Exception {
        DataInputStream in = new DataInputStream(new ByteArrayInputStream(bytes));
        if (in.readByte() != VERSION) {
            throw new IOException("The input is not a list of arguments that this version of Semel can read");
        }
        List<String> storedNames = new ArrayList<>();
        List<Optional<byte[]>> stored = new ArrayList<>();
        for (int left = in.readUnsignedByte(); left > 0; left--) {
            storedNames.add(in.readUTF());
            int length = in.readInt();
            if (length > in.available()) {
                throw new EOFException("The stored arguments are cut short");
            }
            stored.add(length == NULL ? Optional.empty() : Optional.of(in.readNBytes(length)));
        }
        int[] places = placesIn(storedNames);
        @Nullable Object[] values = new Object[places.length];
        for (int i = 0; i < values.length; i++) {
            byte[] encoded = places[i] < 0 ? null : stored.get(places[i]).orElse(null);
            values[i] = encoded != null ? codecs.get(i).decode(encoded) : absentValue(i, places[i] < 0);
        }
        return new StoredArguments(values, bytes);
    }

    /** Returns each parameter's place among the stored arguments, or -1 for a new one. It never guesses. */
    private int[] placesIn(List<String> stored) throws IOException {
        boolean named = !names.contains(UNNAMED) && !stored.contains(UNNAMED);
        if (named && (names.containsAll(stored) || stored.containsAll(names))) {
            return names.stream().mapToInt(stored::indexOf).toArray();
        }
        boolean onlyRenamed = stored.size() == names.size()
                && method.parameterIndexes()
                        .allMatch(i -> !named
                                || !stored.contains(names.get(i))
                                || stored.get(i).equals(names.get(i)));
        if (!onlyRenamed) {
            throw new IOException(method + " has the parameters " + names + ", but the call was stored with " + stored);
        }
        return IntStream.range(0, names.size()).toArray();
    }

    /** A new parameter gets what a new field would. */
    private @Nullable Object absentValue(int index, boolean isNew) {
        Class<?> type = method.parameterType(index).toClass();
        if (type.isPrimitive()) {
            return Array.get(Array.newInstance(type, 1), 0);
        }
        return isNew && type == Optional.class ? Optional.empty() : null;
    }

    private byte[] encodeArgument(int index, Object value) {
        Codec<Object> codec = codecs.get(index);
        byte[] bytes;
        try {
            bytes = codec.encode(value);
        } catch (Exception | StackOverflowError e) {
            // The mapper's message may quote the argument.
            throw refusal(index, "it cannot be encoded (" + e.getClass().getName() + ")", e);
        }
        checkSize(bytes.length);
        if (!(codec instanceof PrincipalCodec)) {
            RoundTripCheck.findProblem(codec, value, bytes).ifPresent(problem -> {
                throw refusal(index, problem, null);
            });
        }
        return bytes;
    }

    private void checkSize(int bytes) {
        if (bytes > maxBytes) {
            throw new InputTooLargeException(method + " was not run: its arguments take more than the " + maxBytes
                    + " bytes of semel.durable.max-input-size. Raise that, or store the data first and pass its ID");
        }
    }

    private IllegalArgumentException refusal(int index, String why, @Nullable Throwable cause) {
        Parameter parameter = method.method().getParameters()[index];
        return new IllegalArgumentException(
                method + " was not run: it is durable, and #" + parameter.getName() + " cannot be stored, because "
                        + why + ". In place of an entity, pass its ID",
                cause);
    }

    private Codec<Object> codecOf(int index, JsonCodecs json) {
        if (StorableParameters.isPrincipal(method.parameterType(index).toClass())) {
            return new PrincipalCodec();
        }
        StorableParameters.check(method, index);
        return ResultType.codecOf(method.parameterType(index), type -> readable(index, type, json));
    }

    private Codec<Object> readable(int index, Type type, JsonCodecs json) {
        if (!(json instanceof MapperCodecs mapper)) {
            return json.forType(type);
        }
        mapper.unreadablePartOf(type).ifPresent(part -> {
            throw StorableParameters.refusal(
                    method,
                    index,
                    "the JSON mapper cannot construct " + part.getName() + ". Take a record or an ID, or tell the"
                            + " mapper how to read it, as @JsonTypeInfo and @JsonCreator do");
        });
        return mapper.unchecked(type, false);
    }
}
