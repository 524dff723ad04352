! Heat flows along a rod that is split among the ranks. Each rank records its own
! probe, and rank 0 the residual; it also asks whether to stop, and tells the others.
!
!   mpifort mpi.f90 $(pkg-config --cflags --libs simrec-fortran) -o rod
!   simrec run -- mpirun -np 4 ./rod
program rod
  use mpi_f08
  use simrec
  implicit none
  integer, parameter :: cells = 16, max_steps = 20000
  type(simrec_run) :: run
  type(simrec_stream) :: probe, residuals
  double precision :: temperature(0:cells + 1), change(cells), residual
  integer :: rank, ranks, left, right, step
  character(32) :: name
  logical :: done

  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks)
  left = merge(rank - 1, MPI_PROC_NULL, rank > 0)
  right = merge(rank + 1, MPI_PROC_NULL, rank < ranks - 1)

  call run%open("rod.h5")
  write (name, '("probes/rank", i0)') rank
  call run%define(probe, name, "step:i64,temperature", units=",K")
  if (rank == 0) call run%define(residuals, "residuals", "step:i64,temperature", units=",K")

  temperature = 300
  if (rank == 0) temperature(0) = 400
  do step = 1, max_steps
    call shift(temperature(cells), right, temperature(0), left)
    call shift(temperature(1), left, temperature(cells + 1), right)
    change = 0.4d0*(temperature(0:cells - 1) - 2*temperature(1:cells) + temperature(2:cells + 1))
    temperature(1:cells) = temperature(1:cells) + change
    call probe%append(step, temperature(cells/2))

    call MPI_Reduce(maxval(abs(change)), residual, 1, MPI_DOUBLE_PRECISION, MPI_MAX, 0, MPI_COMM_WORLD)
    if (rank == 0) then
      call residuals%append(step, residual)
      done = run%should_stop()
    end if
    ! Ranks that asked for themselves could hear of it in different steps, and hang.
    call MPI_Bcast(done, 1, MPI_LOGICAL, 0, MPI_COMM_WORLD)
    if (done) exit
  end do
  call run%close()
  call MPI_Finalize()

contains

  subroutine shift(sent, to, received, from)
    double precision, intent(in) :: sent
    double precision, intent(inout) :: received
    integer, intent(in) :: to, from
    call MPI_Sendrecv(sent, 1, MPI_DOUBLE_PRECISION, to, 0, received, 1, MPI_DOUBLE_PRECISION, from, 0, &
                      MPI_COMM_WORLD, MPI_STATUS_IGNORE)
  end subroutine

end program
