package dev.semel.internal.call;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.CallContext;
import dev.semel.internal.Checks;
import dev.semel.internal.Sha256;
import dev.semel.internal.Text;
import dev.semel.internal.record.DecodedRecord;
import dev.semel.internal.runtime.Engine;
import dev.semel.internal.runtime.RecordScanner;
import dev.semel.store.CounterStore;
import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.LongFunction;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Remembers in the store how keys are scoped, and refuses a change that would hide live records from their retries.
 *
 * <p>A counter cannot be overwritten, so one counter numbers the scopes, and for each number another holds the digest
 * of that scope.
 */
public record KeyScopes(Engine engine, boolean allowsChange) {
    private static final String NO_CONTEXT = "no CallContext";

    /** Past this many pages, the search for a live record assumes that there is one. */
    private static final int MAX_PAGES = 1_000;

    /** With no scope remembered, a change is only suspected, and this many pages are enough to show it. */
    private static final int SAMPLED_PAGES = 100;

    private static final String UNKNOWN = "";

    /** The servlet filter keeps its signing secret under this operation. It never expires, and nobody retries it. */
    private static final String FORM_SECRET = "form-secret";

    /** Checks the namespace's context. A store that remembers none had none. */
    public void checkContext() {
        String scope = describe(engine.context());
        check(
                counter("scope", ""),
                NO_CONTEXT,
                scope,
                earlier -> anyRecord(
                        record -> !record.request().operation().equals(FORM_SECRET),
                        "This Semel has " + scope + ", and namespace " + Text.quote(engine.namespace())
                                + " has records that were made with a different CallContext, or with none"));
    }

    /** Checks an operation's scope. A store that remembers none is taken to have this one. */
    public void checkOperation(String operation, String scope) {
        check(
                counter("scope", operation),
                scope,
                scope,
                earlier -> anyRecord(record -> record.request().operation().equals(operation), changeOf(operation)));
    }

    /** Checks a scope that differs from record to record, for which the store keeps its text too. */
    public void checkEachRecord(
            String operation, String scope, Function<@Nullable String, Predicate<DecodedRecord>> moves) {
        Checks.within("scope's length in bytes", scope.getBytes(UTF_8).length, 1, CounterText.MAX_BYTES);
        textOf(digest(scope)).write(scope);
        check(counter("scopes", operation), UNKNOWN, scope, earlier -> {
            boolean known = earlier != digest(UNKNOWN);
            Predicate<DecodedRecord> moved = moves.apply(known ? textOf(earlier).read() : null);
            return search(
                            record -> record.request().operation().equals(operation) && moved.test(record),
                            known ? Long.MAX_VALUE : SAMPLED_PAGES)
                    .record()
                    .map(record -> changeOf(operation) + ", such as the one for "
                            + Text.quote(record.request().reference()));
        });
    }

    /** Whether the operation has a live record. Unless the search is exhaustive, a large store is taken to have one. */
    public boolean mayHaveRecords(String operation, boolean exhaustive) {
        Finding finding = search(
                record -> record.request().operation().equals(operation), exhaustive ? Long.MAX_VALUE : MAX_PAGES);
        return finding.record().isPresent() || finding.gaveUp();
    }

    private String changeOf(String operation) {
        return "The settings that scope keys to callers have changed, and operation " + Text.quote(operation)
                + " in namespace " + Text.quote(engine.namespace())
                + " has records that were made with the earlier settings";
    }

    private String counter(String kind, String subject) {
        return kind + ":" + engine.namespace().length() + ":" + engine.namespace() + ":" + subject.length() + ":"
                + subject;
    }

    private CounterText textOf(long digest) {
        return new CounterText(engine.store(), "scope-text:" + digest);
    }

    /** @param objection says, given the digest of the earlier scope, why it must not change */
    private void check(String name, String assumed, String scope, LongFunction<Optional<String>> objection) {
        CounterStore counters = engine.store().direct().counters();
        long number = engine.store().call(() -> counters.initialize(name, 0));
        long remembered = engine.store()
                .call(() -> counters.initialize(name + ":" + number, digest(number == 0 ? assumed : scope)));
        if (remembered == digest(scope)) {
            return;
        }
        Optional<String> change = allowsChange ? Optional.empty() : objection.apply(remembered);
        if (change.isPresent()) {
            if (engine.store().call(() -> counters.initialize(name, 0)) != number) {
                // Another node has changed the scope meanwhile, so the records may be of the new one.
                check(name, assumed, scope, objection);
                return;
            }
            throw new IllegalStateException(change.get() + ". Their retries would not find them, and would run again."
                    + " Undo the change, or wait until those records have expired or been resolved. If they belong to"
                    + " another application, use a separate namespace. To accept the risk, start once with"
                    + " allow-key-change");
        }
        long next = engine.store().call(() -> counters.add(name, 1));
        engine.store().call(() -> counters.initialize(name + ":" + next, digest(scope)));
    }

    private Optional<String> anyRecord(Predicate<DecodedRecord> affected, String change) {
        Finding finding = search(affected, MAX_PAGES);
        return finding.record().isPresent() || finding.gaveUp() ? Optional.of(change) : Optional.empty();
    }

    private Finding search(Predicate<DecodedRecord> affected, long maxPages) {
        Finding unfinished = search(false, affected, maxPages);
        if (unfinished.record().isPresent()) {
            return unfinished;
        }
        Finding completed = search(true, affected, maxPages);
        return new Finding(completed.record(), unfinished.gaveUp() || completed.gaveUp());
    }

    private Finding search(boolean completed, Predicate<DecodedRecord> affected, long maxPages) {
        String cursor = null;
        for (long pages = 0; pages < maxPages; pages++) {
            RecordScanner.Batch page = new RecordScanner(engine).read(completed, cursor, RecordScanner.MAX_PAGE_SIZE);
            Optional<DecodedRecord> found = page.records().stream()
                    .filter(record -> record.request().namespace().equals(engine.namespace())
                            && record.isPresent()
                            && affected.test(record))
                    .findFirst();
            cursor = page.next();
            if (found.isPresent() || cursor == null) {
                return new Finding(found, false);
            }
        }
        return new Finding(Optional.empty(), true);
    }

    private record Finding(Optional<DecodedRecord> record, boolean gaveUp) {}

    /** The digest of this text is stored, so the text must not change. */
    private static String describe(@Nullable CallContext context) {
        if (context == null) {
            return NO_CONTEXT;
        }
        if (context instanceof ThreadTenant) {
            return "a CallContext with tenants";
        }
        return context instanceof SuppliedContext supplied && supplied.tenants() == null
                ? "a CallContext with callers"
                : "a CallContext with callers and tenants";
    }

    private static long digest(String scope) {
        return ByteBuffer.wrap(Sha256.of(scope.getBytes(UTF_8))).getLong() >>> 1;
    }
}
