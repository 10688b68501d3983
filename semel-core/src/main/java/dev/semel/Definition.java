package dev.semel;

import dev.semel.internal.Contents.Request;
import dev.semel.internal.Digests;
import dev.semel.internal.Entry;
import dev.semel.internal.Node;
import dev.semel.internal.Text;
import dev.semel.store.RecordId;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * An operation as its builder left it.
 *
 * @param effects what can be in doubt: the operation itself under the empty name, or its outside steps under theirs
 */
record Definition<T extends @Nullable Object>(
        Semel semel,
        String name,
        Results<T> results,
        Duration retention,
        Duration longestWait,
        Duration lease,
        List<Class<? extends Throwable>> harmless,
        boolean stepped,
        Map<String, Effect<?>> effects) {

    Node node() {
        return semel.node();
    }

    Events events() {
        return semel.events();
    }

    /** How long a caller waits for its ending to be stored. It is longer than one request, to ride out one failure. */
    Duration patience() {
        return node().timeout().plus(node().timeout());
    }

    RecordId idOf(Call call) {
        return Digests.recordId(semel.namespace(), name, call.callerName(), call.key());
    }

    Request requestOf(Call call, RecordId id) {
        byte[] credential = call.credentialDigest();
        return new Request(
                semel.namespace(),
                name,
                call.fingerprint(),
                credential == null ? new byte[0] : Digests.credential(id, credential),
                call.referenceText(),
                retention,
                stepped);
    }

    /** Names a call in a message. */
    String subject(String key) {
        return "key " + Text.quote(key) + " of operation " + Text.quote(name);
    }

    /** What a record is in doubt about. What this definition does not know, it holds. */
    Effect<?> effectOf(Entry entry) {
        Effect<?> effect = effects.get(entry.contents().progress().step());
        return effect == null ? new Effect<>(results, Doubt.hold()) : effect;
    }

    boolean isHarmless(Throwable thrown) {
        return harmless.stream().anyMatch(type -> type.isInstance(thrown));
    }

    boolean owns(RecordInfo record) {
        return record.namespace().equals(semel.namespace())
                && record.operation().equals(name);
    }

    Definition<T> with(Doubt<T> doubt) {
        Map<String, Effect<?>> effect = Map.of("", new Effect<>(results, doubt));
        return new Definition<>(semel, name, results, retention, longestWait, lease, harmless, stepped, effect);
    }
}
