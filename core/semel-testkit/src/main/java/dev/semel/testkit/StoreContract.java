package dev.semel.testkit;

import dev.semel.store.Store;
import org.junit.jupiter.api.Nested;

/**
 * The JUnit tests that every {@link Store} must pass. Extend it, and say how to open yours:
 *
 * <pre>{@code
 * class AcmeStoreTest extends StoreContract {
 *     protected Store openStore() {
 *         return AcmeStore.create(address);
 *     }
 * }
 * }</pre>
 *
 * <p>The tests use random ids and names, so the store need not be empty. They do write, list and purge: never point
 * them at data that matters.
 */
public abstract class StoreContract {

    /** For JUnit, which makes an instance for each test. */
    protected StoreContract() {}

    /**
     * Opens the store under test. A second call in one test opens a second node on the same data; a store that lives
     * in one process may return the same instance. The contract closes what it opened after each test, maybe twice.
     */
    protected abstract Store openStore() throws Exception;

    @Nested
    class Records extends RecordRules {}

    @Nested
    class Expiry extends ExpiryRules {}

    @Nested
    class Listings extends ListingRules {}

    @Nested
    class Edits extends EditRules {}

    @Nested
    class History extends HistoryRules {}

    @Nested
    class Copies extends CopyRules {}

    @Nested
    class RandomRuns extends ModelRules {}

    @Nested
    class Leases extends LeaseRules {}

    @Nested
    class Counters extends CounterRules {}

    @Nested
    class Calls extends CallRules {}

    @Nested
    class Outages extends OutageRules {}

    @Nested
    class Doubts extends DoubtRules {}

    @Nested
    class Steps extends StepRules {}

    @Nested
    class Locks extends LockRules {}
}
