package dev.semel;

import dev.semel.internal.Checks;
import dev.semel.internal.inbox.Decision;
import dev.semel.internal.inbox.DuplicateLog;
import dev.semel.internal.inbox.InboxBatch;
import dev.semel.internal.inbox.InboxHorizon;
import dev.semel.internal.inbox.LeasedReceiver;
import dev.semel.internal.inbox.Message;
import java.sql.Connection;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Passes each message to a handler once per consumer group, no matter how often a broker delivers it. It works with any
 * broker.
 *
 * <p>With a transactional handler, all the messages of a poll share one claim and one commit. If the handler throws,
 * the transaction is rolled back and run again in smaller parts, until the failing message is found. A message is
 * handled only after the earlier messages of its {@linkplain Delivery#partition partition} are done.
 *
 * <p>Its records belong to the operation {@code inbox:GROUP}, with the message ID as key. Thread-safe.
 *
 * @param <M> the type of the messages
 */
public final class Inbox<M> {
    private static final String PREFIX = "inbox:";
    private static final int MAX_GROUP_BYTES = 94;

    /** Handles one message by writing to the store's database. It must have no other effect. */
    @FunctionalInterface
    public interface Handler<M> {
        /** Writes the message's effects. It may be rolled back and run again. */
        void handle(Connection connection, M message) throws Exception;
    }

    /** Handles many messages by writing to the store's database. It must have no other effect. */
    @FunctionalInterface
    public interface BatchHandler<M> {
        /** Writes the effects of 1 to 1,000 new messages, which are in order. It may be rolled back and run again. */
        void handle(Connection connection, List<M> messages) throws Exception;
    }

    /** Handles one message with an effect outside the database, as the {@link Work} of an {@link Operation} does. */
    @FunctionalInterface
    public interface LeasedHandler<M> {
        /**
         * Performs the message's side effect. If it throws, the message is in doubt, unless the exception is declared
         * harmless.
         */
        void handle(Attempt attempt, M message) throws Exception;
    }

    private final String group;
    private final Duration retention;
    private final boolean ignoresContent;
    private final Consumer<InboxBatch<M>> receiver;
    private final @Nullable Operation<@Nullable Void> leased;
    private final InboxHorizon horizon;
    private final DuplicateLog equalCopies;
    private final DuplicateLog differingCopies;

    private Inbox(Builder builder, Consumer<InboxBatch<M>> receiver, @Nullable Operation<@Nullable Void> leased) {
        this.group = builder.group;
        this.retention = builder.retention;
        this.ignoresContent = builder.ignoresContent;
        this.receiver = receiver;
        this.leased = leased;
        this.horizon = new InboxHorizon(builder.semel.engine(), PREFIX + group, retention);
        this.equalCopies = DuplicateLog.withSameContent(group);
        this.differingCopies = DuplicateLog.withOtherContent(group);
    }

    /**
     * Returns a builder for the inbox of a consumer group. Each group handles every message once.
     *
     * @throws IllegalArgumentException if the group is blank or longer than 94 bytes
     */
    public static Builder builder(Semel semel, String group) {
        return new Builder(semel, group);
    }

    /**
     * Returns whether a message with this timestamp may be passed to {@link #receive}. It is false if the message is so
     * old that the inbox may have handled it and then forgotten it. Call this before every message, because each answer
     * depends on the messages admitted before. Semel's Kafka consumers do that.
     *
     * @throws StoreUnavailableException if the message is older than the retention and the store does not answer
     */
    public boolean admits(Instant timestamp) {
        return horizon.admits(timestamp.toEpochMilli());
    }

    /**
     * Handles the deliveries that are new. An exception from the handler becomes a verdict, but an {@link Error} is
     * thrown.
     *
     * @return one verdict for each delivery, in order. In each partition, the deliveries that are done come first.
     */
    public List<Verdict> receive(List<Delivery<M>> deliveries) {
        return receive(deliveries, () -> false);
    }

    /**
     * Works like {@link #receive(List)}, but can stop early, for a caller that must poll its broker again in time.
     *
     * @param enough called before each transaction or leased message, after the first verdict; if it returns true, the
     *     remaining deliveries are not tried
     */
    public List<Verdict> receive(List<Delivery<M>> deliveries, BooleanSupplier enough) {
        List<Message<M>> messages = deliveries.stream().map(Delivery::toMessage).toList();
        InboxBatch<M> batch = new InboxBatch<>(messages, ignoresContent, enough);
        receiver.accept(batch);
        List<Verdict> verdicts = new ArrayList<>();
        for (Decision decision : batch.decisions()) {
            if (decision.kind() == Verdict.Kind.DUPLICATE) {
                (decision.contentDiffers() ? differingCopies : equalCopies)
                        .add(messages.get(verdicts.size()).call().key());
            }
            verdicts.add(new Verdict(decision));
        }
        return verdicts;
    }

    /**
     * Manually resolves a leased message that is in doubt, as {@link Operation#resolve} does. Find such messages with
     * {@link Records#list}.
     *
     * @throws IllegalStateException if this inbox is transactional, because its messages are never in doubt
     */
    public void resolve(String recordId, Resolution<@Nullable Void> resolution, String source) {
        if (leased == null) {
            throw new IllegalStateException("A transactional inbox has no messages in doubt");
        }
        leased.resolve(recordId, resolution, source);
    }

    /** Returns the consumer group. */
    public String group() {
        return group;
    }

    /** Returns how long a handled ID is remembered. */
    public Duration retention() {
        return retention;
    }

    /** Builds an {@link Inbox}. Give the settings first and the handler last. Not thread-safe. */
    public static final class Builder {
        private final Semel semel;
        private final String group;
        private Duration retention = Duration.ofDays(14);
        private boolean ignoresContent;
        private @Nullable TransactionBoundary boundary;

        private Builder(Semel semel, String group) {
            this.semel = Objects.requireNonNull(semel, "semel");
            this.group = Checks.identifier("consumer group", group, MAX_GROUP_BYTES);
        }

        /**
         * Sets how long a handled ID is remembered. The default is 14 days. A forgotten message would be handled again,
         * so pass in only the messages that the inbox {@linkplain Inbox#admits admits}.
         */
        public Builder retention(Duration retention) {
            this.retention = Checks.within("retention", retention, Duration.ofMillis(1), Checks.CENTURY);
            return this;
        }

        /**
         * Treats every message with a handled ID as a duplicate, even if its content differs. Use it if a producer
         * writes the time of sending into the message. By default, such a message is a
         * {@linkplain Verdict.Kind#KEY_REUSED reused key}.
         */
        public Builder ignoreContent() {
            ignoresContent = true;
            return this;
        }

        /** Lets a framework open the transactions of a transactional handler. By default Semel opens its own. */
        public Builder transactions(TransactionBoundary boundary) {
            this.boundary = Objects.requireNonNull(boundary, "boundary");
            return this;
        }

        /**
         * Builds a transactional inbox whose handler takes one message at a time.
         *
         * @throws IllegalStateException if the store is not a SQL database
         */
        public <M> Inbox<M> handleEach(Handler<M> handler) {
            Objects.requireNonNull(handler, "handler");
            return transactional((connection, messages) -> {
                for (M message : messages) {
                    handler.handle(connection, message);
                }
            });
        }

        /** Works like {@link #handleEach}, with a handler that takes all the new messages of a poll. */
        public <M> Inbox<M> handleBatch(BatchHandler<M> handler) {
            return transactional(Objects.requireNonNull(handler, "handler"));
        }

        /**
         * Builds a leased inbox, which works on any store. A message in doubt blocks its partition until it is
         * resolved.
         */
        public <M> Inbox<M> handleLeased(LeasedHandler<M> handler) {
            return handleLeased(operation -> {}, handler);
        }

        /**
         * Works like {@link #handleLeased(LeasedHandler)}, with more settings.
         *
         * @param settings sets the operation's doubt policy, lease, harmless exceptions and rejections. A rejection is
         *     a final answer, so its message is done.
         */
        public <M> Inbox<M> handleLeased(
                Consumer<Operation.Builder<@Nullable Void>> settings, LeasedHandler<M> handler) {
            Objects.requireNonNull(handler, "handler");
            Operation.Builder<@Nullable Void> builder = semel.operation(PREFIX + group, Codec.none());
            settings.accept(builder);
            Operation<@Nullable Void> operation = builder.retention(retention).build();
            return new Inbox<>(this, new LeasedReceiver<>(operation, handler)::receive, operation);
        }

        private <M> Inbox<M> transactional(BatchHandler<M> handler) {
            TransactionalOperation.Builder<@Nullable Void> builder = semel.transactional(PREFIX + group, Codec.none());
            return new Inbox<>(
                    this,
                    TransactionalOperation.receiver(builder.retention(retention).build(), boundary, handler)::receive,
                    null);
        }
    }
}
