package dev.semel.testkit;

import dev.semel.store.Store;
import dev.semel.testkit.internal.contract.CallRules;
import dev.semel.testkit.internal.contract.CancelRules;
import dev.semel.testkit.internal.contract.ContractGroup;
import dev.semel.testkit.internal.contract.CopyRules;
import dev.semel.testkit.internal.contract.CounterRules;
import dev.semel.testkit.internal.contract.DoubtRules;
import dev.semel.testkit.internal.contract.DurableRules;
import dev.semel.testkit.internal.contract.EditRules;
import dev.semel.testkit.internal.contract.ExpiryRules;
import dev.semel.testkit.internal.contract.HistoryRules;
import dev.semel.testkit.internal.contract.LeaseRules;
import dev.semel.testkit.internal.contract.ListingRules;
import dev.semel.testkit.internal.contract.LockRules;
import dev.semel.testkit.internal.contract.ModelRules;
import dev.semel.testkit.internal.contract.OutageRules;
import dev.semel.testkit.internal.contract.RecordRules;
import dev.semel.testkit.internal.contract.StepRules;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.RegisterExtension;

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
 * <p>The tests use random ids and names, so the store need not be empty. They write, list and purge, so never
 * run them on data that matters.
 */
public abstract class StoreContract {

    @RegisterExtension
    final BeforeEachCallback storeOpener = context -> context.getRequiredTestInstances()
            .findInstance(ContractGroup.class)
            .ifPresent(group -> group.openStoresWith(this::openStore));

    /** Creates the instance for one test. JUnit calls it. */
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
    class DurableOperations extends DurableRules {}

    @Nested
    class Cancellations extends CancelRules {}

    @Nested
    class Locks extends LockRules {}
}
