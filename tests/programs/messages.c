/* A program for the real nsys to record: one of each form of MPI call, on two ranks. */
#include <mpi.h>

enum { COUNT = 100, TAG = 7 };

int main(int count, char **arguments) {
    MPI_Init(&count, &arguments);
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    int other = 1 - rank;
    double sent[2 * COUNT] = {0};
    double received[2 * COUNT];
    if (rank)
        MPI_Send(sent, COUNT, MPI_DOUBLE, other, TAG, MPI_COMM_WORLD);
    else
        MPI_Recv(received, COUNT, MPI_DOUBLE, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
    MPI_Request requests[2];
    MPI_Irecv(received, COUNT, MPI_DOUBLE, other, TAG, MPI_COMM_WORLD, &requests[0]);
    MPI_Isend(sent, COUNT, MPI_DOUBLE, other, TAG, MPI_COMM_WORLD, &requests[1]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    MPI_Sendrecv(sent, 3 + rank, MPI_DOUBLE, other, TAG + rank, received, 5, MPI_DOUBLE, other,
                 TAG + other, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Sendrecv(sent, 2, MPI_DOUBLE, other, TAG, received, 2, MPI_DOUBLE, other, TAG,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Sendrecv_replace(sent, 2, MPI_DOUBLE, other, TAG + rank, other, TAG + other, MPI_COMM_WORLD,
                         MPI_STATUS_IGNORE);
    MPI_Send_init(sent, 1, MPI_DOUBLE, other, TAG, MPI_COMM_WORLD, &requests[0]);
    MPI_Recv_init(received, 1, MPI_DOUBLE, other, TAG, MPI_COMM_WORLD, &requests[1]);
    MPI_Startall(2, requests);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    MPI_Send(sent, 0, MPI_DOUBLE, MPI_PROC_NULL, TAG, MPI_COMM_WORLD);
    MPI_Gather(sent, 1, MPI_DOUBLE, received, 1, MPI_DOUBLE, 0, MPI_COMM_WORLD);
    MPI_Scan(sent, received, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    MPI_Comm copy = MPI_COMM_NULL;
    MPI_Comm_dup(MPI_COMM_WORLD, &copy);
    MPI_Bcast(sent, COUNT, MPI_DOUBLE, 1, copy);
    MPI_Allreduce(sent, received, COUNT, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    MPI_Reduce(sent, received, COUNT, MPI_DOUBLE, MPI_SUM, 0, MPI_COMM_WORLD);
    MPI_Alltoall(sent, COUNT, MPI_DOUBLE, received, COUNT, MPI_DOUBLE, MPI_COMM_WORLD);
    MPI_Iallreduce(sent, received, COUNT, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD, &requests[0]);
    MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Comm_free(&copy);
    MPI_Finalize();
    return 0;
}
