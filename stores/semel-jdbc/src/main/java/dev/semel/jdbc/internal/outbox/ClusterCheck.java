package dev.semel.jdbc.internal.outbox;

import dev.semel.internal.Text;
import dev.semel.jdbc.Publisher;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Checks that a relay's broker is in the cluster that got the outbox's earlier messages. Used by one thread. */
final class ClusterCheck {
    /** The broker is in another cluster, and trying again will not help. */
    static final class WrongClusterException extends IllegalStateException {
        private WrongClusterException(String message) {
            super(message);
        }
    }

    private final OutboxTable table;
    private final Publisher publisher;
    private final @Nullable String targetId;
    private final OutboxBinding binding;
    private @Nullable String confirmedId;
    private boolean everConfirmed;

    /** @param targetId the cluster that the outbox may move to */
    ClusterCheck(OutboxTable table, Publisher publisher, @Nullable String targetId) {
        this.table = table;
        this.publisher = publisher;
        this.targetId = targetId;
        binding = new OutboxBinding(table.tables, "cluster");
    }

    /** Forgets the last result, because another relay may have moved the outbox while this one did not lead. */
    void invalidate() {
        confirmedId = null;
    }

    /**
     * Checks a relay that does not lead, because the leader sends this relay's messages too. A relay that may move the
     * outbox is not checked until it leads, so that the leader sends nothing to the old cluster after the move.
     */
    void checkAsStandby() {
        if (!everConfirmed && targetId == null) {
            check();
        }
    }

    /** Runs before each send. Throws {@link WrongClusterException}, or the error of a failed broker or database. */
    void check() {
        Optional<String> found = publisher.clusterId();
        if (found.isEmpty() || found.get().equals(confirmedId)) {
            return;
        }
        String id = found.get();
        Optional<String> other = table.call("Could not compare the broker's cluster ID", connection -> {
            binding.setIfAbsent(connection, targetId == null ? id : targetId);
            if (id.equals(targetId) && binding.valueIfNot(connection, id).isPresent()) {
                binding.change(connection, id);
            }
            return binding.valueIfNot(connection, id);
        });
        if (other.isPresent()) {
            WrongClusterException wrongCluster = new WrongClusterException(
                    "The messages of " + table.name() + " go to the cluster " + Text.quote(other.get())
                            + ", but this relay's broker is in the cluster " + Text.quote(id)
                            + ". Correct the broker's address."
                            + " If they are meant to go there, name that ID with OutboxRelay.Builder.clusterId or"
                            + " semel.outbox.cluster-id. If another application uses this outbox,"
                            + " give yours its own table prefix");
            if (!everConfirmed) {
                // Another application's relay would send this one's messages to its own cluster.
                table.refuseInserts(wrongCluster.getMessage());
            }
            throw wrongCluster;
        }
        table.refuseInserts(null);
        everConfirmed = true;
        confirmedId = id;
    }
}
