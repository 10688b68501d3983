package dev.semel.internal.call;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.Blocking;
import dev.semel.CallContext;
import dev.semel.RecordInfo;
import dev.semel.State;
import dev.semel.internal.Checks;
import dev.semel.internal.Text;
import dev.semel.internal.record.DecodedRecord;
import dev.semel.internal.record.Digests;
import dev.semel.internal.runtime.RecordScanner;
import dev.semel.internal.runtime.Stages;
import dev.semel.internal.runtime.StoreClient;
import dev.semel.store.CounterStore;
import dev.semel.store.Page;
import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletionStage;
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
public record KeyScopes(StoreClient node, String namespace, boolean allowsChange) {
    private static final String NO_CONTEXT = "no CallContext";
    private static final int PAGE = 1_000;

    /** Past this many pages, the search for a live record assumes that there is one. */
    private static final int MAX_PAGES = 1_000;

    /** With no scope remembered, a change is only suspected, and this many pages are enough to show it. */
    private static final int SAMPLED_PAGES = 100;

    private static final String UNKNOWN = "";

    /** The servlet filter keeps its signing secret under this operation. It never expires, and nobody retries it. */
    private static final String FORM_SECRET = "form-secret";

    /** Checks the namespace's context. A store that remembers none had none. */
    public void checkContext(@Nullable CallContext context) {
        String scope = describe(context);
        check(
                counter("scope", ""),
                NO_CONTEXT,
                scope,
                earlier -> anyRecord(
                        record -> !record.operation().equals(FORM_SECRET),
                        "This Semel has " + scope + ", and namespace " + Text.quote(namespace)
                                + " has records that were made with another"));
    }

    /** Checks an operation's scope. A store that remembers none is taken to have this one. */
    public void checkOperation(String operation, String scope) {
        check(
                counter("scope", operation),
                scope,
                scope,
                earlier -> anyRecord(record -> record.operation().equals(operation), changeOf(operation)));
    }

    /** Checks a scope that differs from record to record, for which the store keeps its text too. */
    public void checkEachRecord(
            String operation, String scope, Function<@Nullable String, Predicate<RecordInfo>> moves) {
        Checks.within("scope's length in bytes", scope.getBytes(UTF_8).length, 1, CounterText.MAX_BYTES);
        textOf(digest(scope)).write(scope);
        check(counter("scopes", operation), UNKNOWN, scope, earlier -> {
            boolean known = earlier != digest(UNKNOWN);
            Predicate<RecordInfo> moved = moves.apply(known ? textOf(earlier).read() : null);
            return search(
                            record -> record.operation().equals(operation) && moved.test(record),
                            known ? Long.MAX_VALUE : SAMPLED_PAGES)
                    .record()
                    .map(record -> changeOf(operation) + ", such as the one for " + Text.quote(record.reference()));
        });
    }

    /** Whether the operation has a live record. Unless the search is exhaustive, a large store is taken to have one. */
    public boolean mayHaveRecords(String operation, boolean exhaustive) {
        Finding finding =
                search(record -> record.operation().equals(operation), exhaustive ? Long.MAX_VALUE : MAX_PAGES);
        return finding.record().isPresent() || finding.gaveUp();
    }

    private String changeOf(String operation) {
        return "The settings that say whose key is whose have changed, and operation " + Text.quote(operation)
                + " in namespace " + Text.quote(namespace) + " has records that were made with the earlier ones";
    }

    private String counter(String kind, String subject) {
        return kind + ":" + namespace.length() + ":" + namespace + ":" + subject.length() + ":" + subject;
    }

    private CounterText textOf(long digest) {
        return new CounterText(node, "scope-text:" + digest);
    }

    /** @param objection says, given the digest of the earlier scope, why it must not change */
    private void check(String name, String assumed, String scope, LongFunction<Optional<String>> objection) {
        CounterStore counters = node.store().counters();
        long number = await(() -> counters.initialize(name, 0));
        long remembered = await(() -> counters.initialize(name + ":" + number, digest(number == 0 ? assumed : scope)));
        if (remembered == digest(scope)) {
            return;
        }
        Optional<String> change = allowsChange ? Optional.empty() : objection.apply(remembered);
        if (change.isPresent()) {
            if (await(() -> counters.initialize(name, 0)) != number) {
                // Another node has changed the scope meanwhile, so the records may be of the new one.
                check(name, assumed, scope, objection);
                return;
            }
            throw new IllegalStateException(change.get() + ". Their retries would not find them, and would run again."
                    + " Undo the change, or wait until those records have expired or been resolved. If they are another"
                    + " application's, take a namespace of your own. To accept the risk, start once with"
                    + " allow-key-change");
        }
        long next = await(() -> counters.add(name, 1));
        await(() -> counters.initialize(name + ":" + next, digest(scope)));
    }

    private Optional<String> anyRecord(Predicate<RecordInfo> affected, String change) {
        Finding finding = search(affected, MAX_PAGES);
        return finding.record().isPresent() || finding.gaveUp() ? Optional.of(change) : Optional.empty();
    }

    private Finding search(Predicate<RecordInfo> affected, long maxPages) {
        Finding unfinished = search(false, affected, maxPages);
        if (unfinished.record().isPresent()) {
            return unfinished;
        }
        Finding completed = search(true, affected, maxPages);
        return new Finding(completed.record(), unfinished.gaveUp() || completed.gaveUp());
    }

    private Finding search(boolean completed, Predicate<RecordInfo> affected, long maxPages) {
        String cursor = null;
        for (long pages = 0; pages < maxPages; pages++) {
            Page<DecodedRecord> page = new RecordScanner(node).entries(completed, cursor, PAGE);
            Optional<RecordInfo> found = page.items().stream()
                    .map(RecordInfo::new)
                    .filter(record -> record.namespace().equals(namespace)
                            && record.state() != State.ABSENT
                            && affected.test(record))
                    .findFirst();
            cursor = page.next();
            if (found.isPresent() || cursor == null) {
                return new Finding(found, false);
            }
        }
        return new Finding(Optional.empty(), true);
    }

    private record Finding(Optional<RecordInfo> record, boolean gaveUp) {}

    private long await(Callable<CompletionStage<Long>> request) {
        return Blocking.await(Stages.within(node.timeout(), request));
    }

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
        return ByteBuffer.wrap(Digests.sha256(scope.getBytes(UTF_8))).getLong() >>> 1;
    }
}
