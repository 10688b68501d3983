package dev.semel.jdbc.internal.outbox;

import dev.semel.jdbc.Outbox;
import dev.semel.jdbc.Publisher;
import dev.semel.internal.Text;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Keeps a relay to the broker cluster that the outbox's earlier messages went to. Used by one thread. */
final class ClusterCheck {
    /** The broker is in another cluster, and trying again will not help. */
    static final class Changed extends IllegalStateException {
        private Changed(String message) {
            super(message);
        }
    }

    private final Outbox outbox;
    private final Publisher publisher;
    private final @Nullable String named;
    private final OutboxBinding binding;
    private @Nullable String confirmed;
    private boolean everConfirmed;

    /** @param named the cluster that the outbox may move to */
    ClusterCheck(Outbox outbox, Publisher publisher, @Nullable String named) {
        this.outbox = outbox;
        this.publisher = publisher;
        this.named = named;
        binding = new OutboxBinding(outbox.tables(), "cluster");
    }

    /** Another relay may have moved the outbox while this one did not lead. */
    void forget() {
        confirmed = null;
    }

    /**
     * The check of a relay that does not lead. It may never come to, while the leader sends its application's messages.
     * One that may move the outbox waits, so that the leader's last messages do not go to the old cluster afterwards.
     */
    void checkWhileWaiting() {
        if (!everConfirmed && named == null) {
            check();
        }
    }

    /** Comes before each send. It throws {@link Changed}, or whatever says that the broker or the database is away. */
    void check() {
        Optional<String> found = publisher.clusterId();
        if (found.isEmpty() || found.get().equals(confirmed)) {
            return;
        }
        String id = found.get();
        Optional<String> other = outbox.call("Could not compare the broker's cluster ID", connection -> {
            binding.setIfAbsent(connection, named == null ? id : named);
            if (id.equals(named) && binding.otherThan(connection, id).isPresent()) {
                binding.change(connection, id);
            }
            return binding.otherThan(connection, id);
        });
        if (other.isPresent()) {
            Changed changed = new Changed(
                    "The messages of " + outbox.tableName() + " go to the cluster " + Text.quote(other.get())
                            + ", but this relay's broker is in the cluster " + Text.quote(id)
                            + ". Correct the broker's address."
                            + " If they are meant to go there, name that ID with OutboxRelay.Builder.clusterId or"
                            + " semel.outbox.cluster-id. If another application uses this outbox, take a table prefix of your own");
            if (!everConfirmed) {
                // Another application's relay would send this one's messages to its own cluster.
                outbox.refuseMessages(changed.getMessage());
            }
            throw changed;
        }
        outbox.refuseMessages(null);
        everConfirmed = true;
        confirmed = id;
    }
}
