package dev.semel.spring.internal.value;

import dev.semel.spring.internal.value.ValueNode.Member;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Deque;
import java.util.List;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Digests arguments by content and type. Stored records are compared with this digest, so any change to it needs a new
 * scheme.
 *
 * <p>A field that is null, zero or empty is not written, so a class may gain one between releases. A class is named
 * only where it is not the declared one. The order of fields, maps and sets makes no difference.
 */
public final class CanonicalForm {
    private final Traversal traversal = new Traversal();

    /** The writers that sets and maps have finished with. */
    private final Deque<DigestWriter> spare = new ArrayDeque<>(0);

    /**
     * One of the values that make up a request.
     *
     * @param name its name in error messages, which is not part of the digest
     */
    public record Argument(
            String name, DeclaredType declared, @Nullable Object value) {}

    private CanonicalForm() {}

    /**
     * Returns the SHA-256 digest of arguments. Those that are null or a primitive's zero are not written, so a method
     * may gain a last parameter.
     *
     * @throws IncomparableException if one holds something that is not data, or they are too deep or too large
     */
    public static byte[] digest(List<Argument> arguments) {
        CanonicalForm form = new CanonicalForm();
        DigestWriter out = new DigestWriter();
        try {
            for (int i = 0; i < arguments.size(); i++) {
                Argument argument = arguments.get(i);
                if (!argument.declared().isUnset(argument.value())) {
                    form.writeField(argument.name(), argument.value(), argument.declared(), out.number(i));
                }
            }
        } catch (IncomparableException e) {
            throw new IncomparableException(form.traversal + " holds " + e.getMessage(), e);
        }
        return out.finish();
    }

    private void writeField(String name, @Nullable Object value, DeclaredType declared, DigestWriter out) {
        traversal.enterField(name);
        write(value, declared, out);
        traversal.leaveField();
    }

    private void write(@Nullable Object value, DeclaredType declared, DigestWriter out) {
        traversal.count();
        if (value == null) {
            out.tag('0');
        } else if (value instanceof String text) {
            // Most values are of these few classes, which need no look-up.
            out.tag('s').text(text);
        } else if (value instanceof Integer || value instanceof Long) {
            NumberValues.write((Number) value, out);
        } else {
            writeNode(value, declared, out);
        }
    }

    private void writeNode(Object value, DeclaredType declared, DigestWriter out) {
        ValueNode node = ValueReader.of(value);
        if (node instanceof ValueNode.Text text) {
            writeType(text.type(), declared, out);
            out.tag('s').text(text.value());
        } else if (node instanceof ValueNode.Numeric number) {
            NumberValues.write(number.value(), out);
        } else if (node instanceof ValueNode.Bool flag) {
            out.tag(flag.value() ? 't' : 'f');
        } else if (node instanceof ValueNode.Bytes bytes) {
            // A schema's name is written in full, whatever the declared class is.
            writeType(bytes.type(), DeclaredType.ANY, out);
            out.tag('b').bytes(bytes.value());
        } else {
            int levelsUp = traversal.levelsUpTo(value);
            if (levelsUp > 0) {
                out.tag('^').number(levelsUp);
            } else {
                traversal.enter(value);
                writeComposite(node, declared, out);
                traversal.leave();
            }
        }
    }

    private void writeComposite(ValueNode node, DeclaredType declared, DigestWriter out) {
        if (node instanceof ValueNode.Members object) {
            writeType(object.type(), declared, out);
            writeMembers(object.members(), out);
        } else if (node instanceof ValueNode.Entries map) {
            writeInAnyOrder(map.values().entrySet(), out.tag('m'), (entry, own) -> {
                write(entry.getKey(), declared.key(), own);
                write(entry.getValue(), declared.element(), own);
            });
        } else if (node instanceof ValueNode.Wrapped wrapper) {
            write(wrapper.value(), declared.element(), out);
        } else if (node instanceof ValueNode.Items items && items.ordered()) {
            out.tag('[');
            items.values().forEach(item -> write(item, declared.element(), out));
            out.tag(']');
        } else {
            writeInAnyOrder(
                    ((ValueNode.Items) node).values(),
                    out.tag('u'),
                    (item, own) -> write(item, declared.element(), own));
        }
    }

    private void writeMembers(List<Member> members, DigestWriter out) {
        out.tag('{');
        for (Member member : members) {
            DeclaredType declared = member.declared();
            if (!declared.isUnset(member.value()) && !declared.isEmptyContainer(member.value())) {
                writeField(member.name(), member.value(), declared, out.tag(':').text(member.name()));
            }
        }
        out.tag('}');
    }

    private static void writeType(@Nullable String type, DeclaredType declared, DigestWriter out) {
        String name = type == null ? "" : declared.relativeNameOf(type);
        if (!name.isEmpty()) {
            out.tag('T').text(name);
        }
    }

    private <T> void writeInAnyOrder(Collection<T> items, DigestWriter out, BiConsumer<T, DigestWriter> writer) {
        DigestWriter own = spare.isEmpty() ? new DigestWriter() : spare.pop();
        List<byte[]> digests = new ArrayList<>();
        for (T item : items) {
            writer.accept(item, own);
            digests.add(own.finish());
        }
        spare.push(own);
        out.number(digests.size());
        for (byte[] digest : sorted(digests)) {
            out.bytes(ByteBuffer.wrap(digest));
        }
    }

    /** Sorts by the first bytes as plain numbers, which is much faster, and leaves the full comparison little to do. */
    private static byte[][] sorted(List<byte[]> digests) {
        long[] starts = new long[digests.size()];
        Arrays.setAll(starts, i -> (long) (ByteBuffer.wrap(digests.get(i)).getInt() >>> 1) << Integer.SIZE | i);
        Arrays.sort(starts);
        byte[][] sorted = new byte[starts.length][];
        Arrays.setAll(sorted, i -> digests.get((int) starts[i]));
        Arrays.sort(sorted, Arrays::compareUnsigned);
        return sorted;
    }
}
