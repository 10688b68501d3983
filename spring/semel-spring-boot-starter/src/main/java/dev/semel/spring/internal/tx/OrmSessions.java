package dev.semel.spring.internal.tx;

import dev.semel.spring.internal.Libraries;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import javax.sql.DataSource;
import org.apache.ibatis.exceptions.PersistenceException;
import org.apache.ibatis.session.SqlSession;
import org.hibernate.Session;
import org.mybatis.spring.MyBatisExceptionTranslator;
import org.mybatis.spring.SqlSessionHolder;
import org.springframework.orm.jpa.EntityManagerFactoryInfo;
import org.springframework.orm.jpa.EntityManagerHolder;
import org.springframework.transaction.TransactionStatus;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** This thread's JPA and MyBatis sessions on one data source. They delay writes and cache reads. */
record OrmSessions(DataSource dataSource) {

    /** Sends every delayed write to the database. */
    void flush(TransactionStatus status) {
        status.flush();
        if (Libraries.MYBATIS) {
            MyBatis.flush(dataSource);
        }
    }

    /** Drops delayed writes and cached rows. */
    void clear() {
        if (Libraries.JPA) {
            Jpa.clear(dataSource);
        }
        if (Libraries.MYBATIS) {
            MyBatis.clear(dataSource);
        }
    }

    /** Returns whether {@link #clear} might detach an entity. */
    boolean holdEntities() {
        return Libraries.JPA && Jpa.holdsEntities(dataSource);
    }

    /** Returns whether JPA may have changes that no database step will write. */
    boolean holdChangesOutsideStep() {
        return Libraries.JPA && Jpa.holdsChangesOutsideStep(dataSource);
    }

    private static final class Jpa {
        static void clear(DataSource dataSource) {
            on(dataSource).forEach(holder -> holder.getEntityManager().clear());
        }

        static boolean holdsEntities(DataSource dataSource) {
            return on(dataSource).stream()
                    .map(EntityManagerHolder::getEntityManager)
                    .anyMatch(entities -> !(Libraries.HIBERNATE
                            && entities.getDelegate() instanceof Session session
                            && session.getStatistics().getEntityCount() == 0));
        }

        static boolean holdsChangesOutsideStep(DataSource dataSource) {
            return on(dataSource).stream()
                    .filter(holder -> !(holder instanceof StepSession.Holder))
                    .map(EntityManagerHolder::getEntityManager)
                    .anyMatch(entities -> !(Libraries.HIBERNATE
                            && entities.getDelegate() instanceof Session session
                            && !session.isDirty()));
        }

        private static List<EntityManagerHolder> on(DataSource dataSource) {
            List<EntityManagerHolder> found = new ArrayList<>();
            TransactionSynchronizationManager.getResourceMap().forEach((factory, resource) -> {
                if (resource instanceof EntityManagerHolder holder && uses(factory, dataSource)) {
                    found.add(holder);
                }
            });
            return found;
        }

        /** A factory that names no data source is assumed to use this one. */
        private static boolean uses(Object factory, DataSource dataSource) {
            return !(factory instanceof EntityManagerFactoryInfo info)
                    || info.getDataSource() == null
                    || dataSource.equals(ManagedDataSource.behindProxy(info.getDataSource()));
        }
    }

    private static final class MyBatis {
        static void flush(DataSource dataSource) {
            try {
                on(dataSource).forEach(SqlSession::flushStatements);
            } catch (PersistenceException e) {
                throw Objects.requireNonNullElse(
                        new MyBatisExceptionTranslator(dataSource, true).translateExceptionIfPossible(e), e);
            }
        }

        /** On a connection that Spring manages, this rollback touches only the session's batch and caches. */
        static void clear(DataSource dataSource) {
            on(dataSource).forEach(session -> session.rollback(true));
        }

        private static List<SqlSession> on(DataSource dataSource) {
            return TransactionSynchronizationManager.getResourceMap().values().stream()
                    .filter(SqlSessionHolder.class::isInstance)
                    .map(holder -> ((SqlSessionHolder) holder).getSqlSession())
                    .filter(session -> dataSource.equals(
                            session.getConfiguration().getEnvironment().getDataSource()))
                    .toList();
        }
    }
}
