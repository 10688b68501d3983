package dev.semel.spring.internal.tx;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.semel.InProgressException;
import dev.semel.spring.Contexts;
import dev.semel.spring.Runs;
import dev.semel.spring.internal.tx.JpaShop.Declined;
import dev.semel.spring.internal.tx.JpaShop.Parcel;
import dev.semel.testing.Child;
import dev.semel.testing.ChildJvm;
import dev.semel.testing.Database;
import dev.semel.testing.Server;
import jakarta.persistence.EntityManager;
import jakarta.persistence.EntityManagerFactory;
import jakarta.persistence.LockModeType;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Phaser;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.dao.DataIntegrityViolationException;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.orm.jpa.EntityManagerHolder;
import org.springframework.orm.jpa.SharedEntityManagerCreator;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.UnexpectedRollbackException;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

/** What JPA does in a database step, on whichever database {@link #open} was given. */
abstract class JpaStepRules {
    /** The store keeps one connection, which leaves two. */
    private static final int POOL_SIZE = 3;

    private static Database database;
    private static ConfigurableApplicationContext context;

    private final JpaShop.Checkout checkout = context.getBean(JpaShop.Checkout.class);
    private final JpaShop.Packing packing = context.getBean(JpaShop.Packing.class);
    private final JpaShop.Parcels parcels = context.getBean(JpaShop.Parcels.class);
    private final JdbcTemplate jdbc = context.getBean(JdbcTemplate.class);
    private final EntityManagerFactory factory = context.getBean(EntityManagerFactory.class);
    private final EntityManager entities = SharedEntityManagerCreator.createSharedEntityManager(factory);
    private final String key = Runs.newKey();

    /** Takes null for H2. */
    static void open(Server server) {
        database = server == null ? null : server.freshDatabase();
        context = JpaShop.start(
                database == null ? Contexts.newH2() : database.jdbcUrl(),
                "spring.datasource.hikari.maximum-pool-size=" + POOL_SIZE);
    }

    @AfterAll
    static void close() {
        try (Database dropped = database) {
            context.close();
        }
    }

    @AfterEach
    void leavesNothingOnTheThread() {
        assertThat(TransactionSynchronizationManager.getResourceMap()).isEmpty();
    }

    @Test
    void commitsEveryKindOfWriteWithTheStepAndNeverRepeatsIt() {
        Runnable write = () -> {
            writeInFourWays();
            assertThat(CompletableFuture.supplyAsync(this::ids).join()).isEmpty();
        };
        assertThatThrownBy(() -> checkout.run(key, write, this::failLate, this::nothing))
                .hasMessage("late");
        checkout.run(key, write, this::nothing, this::nothing);

        assertThat(ids()).containsExactly(key, key + " entity", key + " jdbc", key + " repository");
        assertThat(events()).containsExactly(1, 0, 0);
        inRequest(() -> assertThat(find().stamps).containsExactly("checked"));
    }

    @Test
    void rollsEveryKindOfWriteBackOnAFailureOrARejection() {
        for (RuntimeException thrown : List.of(new IllegalStateException("late"), new Declined("no"))) {
            assertThatThrownBy(() -> step(() -> {
                        writeInFourWays();
                        entities.flush();
                        throw thrown;
                    }))
                    .isSameAs(thrown);
        }

        assertThatThrownBy(() -> step(this::writeInFourWays)).isInstanceOf(Declined.class);
        assertThat(ids()).isEmpty();
        assertThat(events()).containsExactly(0, 0, 2);
    }

    @Test
    void aConstraintViolationAtTheFlushFailsTheStep() {
        parcels.save(new Parcel(key + " taken", "another"));

        assertThatThrownBy(() -> step(() -> {
                    writeInFourWays();
                    entities.persist(new Parcel(key + " taken", key));
                }))
                .isInstanceOf(DataIntegrityViolationException.class);

        assertThat(ids()).isEmpty();
        assertThat(events()).containsExactly(0, 0, 1);
        step(() -> packing.pack(key, key));
        assertThat(ids()).containsExactly(key);
    }

    @Test
    void aFailureThatTheWorkSwallowsStillRollsTheStepBack() {
        for (Runnable failing : List.<Runnable>of(packing::fail, () -> {
            entities.persist(new Parcel(key + " long", "x".repeat(81)));
            entities.flush();
        })) {
            assertThatThrownBy(() -> step(() -> {
                        parcels.saveAndFlush(new Parcel(key, key));
                        assertThatThrownBy(failing::run);
                    }))
                    .isInstanceOf(UnexpectedRollbackException.class);
        }

        assertThat(ids()).isEmpty();
    }

    @Test
    void whatHibernateWritesJustBeforeACommitIsInTheStep() {
        parcels.save(new Parcel(key, key));

        step(() -> entities.find(Parcel.class, key, LockModeType.OPTIMISTIC_FORCE_INCREMENT));

        assertThat(find().version).isOne();
    }

    @Test
    void aNewTransactionInsideAStepStaysApart() {
        assertThatThrownBy(() -> step(() -> {
                    packing.packApart(key + " apart", key);
                    parcels.saveAndFlush(new Parcel(key, key));
                    failLate();
                }))
                .hasMessage("late");

        assertThat(ids()).containsExactly(key + " apart");
    }

    @Test
    void theApplicationsInitializersSeeTheStepsEntityManager() {
        step(() -> assertThat(entities.getProperties()).containsKeys("set.by.factory", "set.by.manager"));
    }

    @Test
    void noStepAndNoRequestReadsAStaleEntity() {
        parcels.save(new Parcel(key, "new"));
        parcels.save(new Parcel(key + " gone", "new"));

        inRequest(() -> {
            Parcel shown = find();
            assertThat(parcels.findById(key + " gone")).isPresent();
            checkout.run(
                    key,
                    () -> {
                        find().label = "packed";
                        parcels.deleteById(key + " gone");
                    },
                    () -> {
                        assertThat(find().label).isEqualTo("packed");
                        assertThat(parcels.findById(key + " gone")).isEmpty();
                        jdbc.update("UPDATE parcel SET label = 'sent' WHERE id = ?", key);
                    },
                    () -> find().stamps.add("seen as " + find().label));

            assertThat(find()).isSameAs(shown);
            assertThat(shown.stamps).containsExactly("seen as sent");
        });
    }

    @Test
    void anEntityOfTheRequestMustBeSavedInTheStepThatChangesIt() {
        parcels.save(new Parcel(key, "new"));

        inRequest(() -> {
            for (Runnable beside : List.<Runnable>of(this::nothing, this::find)) {
                Parcel early = find();
                assertThatThrownBy(() -> step(() -> {
                            early.label = "lost";
                            beside.run();
                        }))
                        .hasMessageContaining("Load the entity inside the step");
            }
            Parcel stamped = find();
            assertThatThrownBy(() -> step(() -> stamped.stamps.add("lost")))
                    .hasMessageContaining("Load the entity inside the step");
            parcels.flush();
            assertThat(jdbc.queryForObject("SELECT version FROM parcel WHERE id = ?", int.class, key))
                    .isZero();

            Parcel early = find();
            step(() -> {
                early.label = key;
                parcels.save(early);
            });
            parcels.flush();
        });

        assertThat(ids()).containsExactly(key);
        assertThat(find().version).isOne();
    }

    @Test
    void requestsThatHoldTheWholePoolCanRunSteps() {
        Phaser allHaveRead = new Phaser(POOL_SIZE - 1);

        IntStream.range(0, POOL_SIZE - 1)
                .mapToObj(i -> CompletableFuture.runAsync(
                        () -> inRequest(() -> {
                            parcels.findById(key);
                            allHaveRead.arriveAndAwaitAdvance();
                            checkout.run(
                                    key + i,
                                    () -> parcels.save(new Parcel(key + i, key)),
                                    () -> parcels.findById(key + i),
                                    () -> parcels.save(new Parcel(key + i + " again", key)));
                        }),
                        task -> new Thread(task).start()))
                .toList()
                .forEach(CompletableFuture::join);

        assertThat(ids()).hasSize(2 * (POOL_SIZE - 1));
    }

    @Test
    void durableWorkThatAJpaTransactionSubmitsWritesThroughJpaInTheBackground() {
        new TransactionTemplate(context.getBean(PlatformTransactionManager.class))
                .executeWithoutResult(
                        status -> context.getBean(JpaShop.Shipping.class).ship(key));

        Runs.awaitFirst(key + " returned committed, and others see 1");
        assertThat(ids()).containsExactly(key, key + " returned");
        assertThat(events()).containsExactly(1, 0, 1);
    }

    @Test
    void theFlushedWritesOfANodeThatIsTakenOverOrKilledAreRolledBack() {
        assumeTrue(database != null, "Only a server is shared with another process");
        String killed = Runs.newKey();
        try (Child node = ChildJvm.of(JpaShop.class).start(database.jdbcUrl())) {
            node.send(key);
            node.awaitLine("flushed " + key);
            node.pause();
            takeOver(key);
            node.resume();
            node.send("go on");
            node.awaitLine("ended with InProgressException");

            node.send(killed);
            node.awaitLine("flushed " + killed);
            node.kill();
            takeOver(killed);
        }

        assertThat(ids()).containsExactly(key);
        assertThat(idsLabelled(killed)).containsExactly(killed);
    }

    private void takeOver(String id) {
        await().atMost(Duration.ofMinutes(1))
                .ignoreException(InProgressException.class)
                .untilAsserted(() -> checkout.briefly(id, () -> parcels.save(new Parcel(id, id))));
    }

    private void writeInFourWays() {
        packing.pack(key, key);
        parcels.save(new Parcel(key + " repository", key));
        entities.persist(new Parcel(key + " entity", key));
        jdbc.update("INSERT INTO parcel (id, label, version) VALUES (?, ?, 0)", key + " jdbc", key);
    }

    private void step(Runnable work) {
        checkout.run(key, work, this::nothing, this::nothing);
    }

    private void nothing() {}

    private void failLate() {
        throw new IllegalStateException("late");
    }

    private Parcel find() {
        return parcels.findById(key).orElseThrow();
    }

    private List<String> ids() {
        return idsLabelled(key);
    }

    private List<String> idsLabelled(String label) {
        return jdbc.queryForList("SELECT id FROM parcel WHERE label = ?", String.class, label).stream()
                .sorted()
                .toList();
    }

    /** Counts the listener's calls after the commit, before it, and after a rollback. */
    private List<Integer> events() {
        return List.of(
                Runs.of(key + " committed, and others see 1"),
                Runs.of(key + " committed, and others see 0"),
                Runs.of(key + " rolled back"));
    }

    /** Does what open-in-view does. */
    private void inRequest(Runnable request) {
        try (EntityManager own = factory.createEntityManager()) {
            TransactionSynchronizationManager.bindResource(factory, new EntityManagerHolder(own));
            request.run();
        } finally {
            TransactionSynchronizationManager.unbindResource(factory);
        }
    }
}
