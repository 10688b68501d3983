package dev.semel.spring.internal.tx;

import dev.semel.internal.StepTransactionListener.Ending;
import jakarta.persistence.EntityManagerFactory;
import jakarta.persistence.EntityNotFoundException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.hibernate.UnresolvableObjectException;
import org.hibernate.engine.spi.EntityEntry;
import org.hibernate.engine.spi.PersistenceContext;
import org.hibernate.engine.spi.SessionImplementor;
import org.hibernate.persister.entity.EntityPersister;
import org.hibernate.resource.jdbc.internal.LogicalConnectionManagedImpl;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.orm.jpa.EntityManagerHolder;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** The session that open-in-view keeps for a request, while a database step runs in a session of its own. */
record RequestSession(SessionImplementor session) {
    private static final Logger log = LoggerFactory.getLogger(RequestSession.class);

    /** Each costs a query after each step. A session with more is cleared instead. */
    private static final int MAX_REFRESHED_ENTITIES = 200;

    /** Returns this thread's session, unless it has none or the session belongs to a transaction. */
    static @Nullable RequestSession of(EntityManagerFactory factory) {
        return TransactionSynchronizationManager.getResource(factory) instanceof EntityManagerHolder holder
                        && holder.getEntityManager().getDelegate() instanceof SessionImplementor session
                        && !session.isTransactionInProgress()
                ? new RequestSession(session)
                : null;
    }

    /**
     * Gives the session's connection back until its next query. Otherwise requests could hold the whole pool, while each
     * waits for its step's connection.
     */
    void releaseConnection() {
        if (session.getJdbcCoordinator().getLogicalConnection() instanceof LogicalConnectionManagedImpl connection
                && !connection.getResourceRegistry().hasRegisteredResources()) {
            try {
                connection.manualDisconnect();
            } catch (RuntimeException e) {
                log.debug("The request's connection could not be given back", e);
            }
        }
    }

    /** Throws if an entity of the request was changed, and the step has not saved it. The step would lose the change. */
    void checkChangesAreIn(SessionImplementor step) {
        PersistenceContext context = session.getPersistenceContextInternal();
        for (Map.Entry<Object, EntityEntry> held : context.reentrantSafeEntityEntries()) {
            if (hasUnsavedField(held.getKey(), held.getValue(), step)) {
                throw unsaved(held.getValue());
            }
        }
        context.forEachCollectionEntry(
                (collection, entry) -> {
                    EntityEntry owner = collection.isDirty() ? context.getEntry(collection.getOwner()) : null;
                    if (owner != null && copyIn(step, owner) == null) {
                        throw unsaved(owner);
                    }
                },
                false);
    }

    /** Makes the session agree with the database again, after the step's transaction has ended. */
    void catchUp(Ending ending) {
        try {
            List<Object> entities = new ArrayList<>();
            for (Map.Entry<Object, EntityEntry> held :
                    session.getPersistenceContextInternal().reentrantSafeEntityEntries()) {
                entities.add(held.getKey());
            }
            if (ending == Ending.COMMITTED && entities.size() <= MAX_REFRESHED_ENTITIES) {
                entities.forEach(this::refresh);
            } else if (ending != Ending.ROLLED_BACK || session.isDirty()) {
                // As after Spring's own rollback, no later transaction may write what the step had changed.
                session.clear();
            }
        } catch (RuntimeException e) {
            log.warn("The request's entities could not be read again after a database step, so they are detached", e);
            session.clear();
        }
        releaseConnection();
    }

    private boolean hasUnsavedField(Object entity, EntityEntry entry, SessionImplementor step) {
        EntityPersister type = entry.getPersister();
        Object[] loaded = entry.getLoadedState();
        if (loaded == null || !entry.requiresDirtyCheck(entity)) {
            return false;
        }
        int[] changed = type.findDirty(type.getValues(entity), loaded, entity, session);
        if (changed == null) {
            return false;
        }
        Object copy = copyIn(step, entry);
        return copy == null
                || Arrays.stream(changed)
                        .anyMatch(i -> !type.getPropertyTypes()[i].isDirty(loaded[i], type.getValue(copy, i), step));
    }

    private static @Nullable Object copyIn(SessionImplementor step, EntityEntry entry) {
        return step.getPersistenceContextInternal().getEntity(entry.getEntityKey());
    }

    private static IllegalStateException unsaved(EntityEntry entry) {
        return new IllegalStateException("A database step was rolled back, because a changed " + entry.getEntityName()
                + " was loaded before the step's transaction and not saved in it. Load the entity inside the step, or"
                + " save it there");
    }

    private void refresh(Object entity) {
        try {
            if (session.contains(entity)) {
                session.refresh(entity);
            }
        } catch (EntityNotFoundException | UnresolvableObjectException deleted) {
            session.detach(entity);
        }
    }
}
