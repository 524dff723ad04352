!> Vortex shedding behind a cylinder, recorded with simrec.
!>
!> Usage: shedding [RUN [STEPS]]
program shedding
  use cylinder
  use simrec
  implicit none

  integer, parameter :: max_iterations = 30
  real(dp), parameter :: tolerance = 2e-5_dp
  type(simrec_run) :: run
  type(simrec_stream) :: residuals, forces
  character(4096) :: path = "shedding.h5", argument
  integer :: steps = 2500, step, inner
  real(dp) :: residual(3), coefficients(2), previous(2)

  if (command_argument_count() >= 1) call get_command_argument(1, path)
  if (command_argument_count() >= 2) then
    call get_command_argument(2, argument)
    read (argument, *) steps
  end if

  call run%open(path)
  call run%set_attribute("title", "Vortex shedding behind a circular cylinder")
  call run%set_attribute("reynolds_number", reynolds)
  call run%define(residuals, "residuals", "time,vorticity,stream_function,no_slip", units="s,,,")
  call run%define(forces, "forces", "time,CD,CL,inner_iterations:i32", units="s,,,")

  call start_flow()
  coefficients = 0
  do step = 1, steps
    call start_step()
    do inner = 1, max_iterations
      call iterate(residual)
      call residuals%append(step*dt, residual)
      previous = coefficients
      coefficients = force_coefficients()
      if (all([residual(1), abs(coefficients - previous)] < tolerance) .or. inner == max_iterations) exit
    end do
    call forces%append([step*dt, coefficients, real(inner, dp)])

    if (mod(step, 100) == 0) print '("t =", f6.1, " s   CD =", f7.4, "   CL =", f8.4, i5, " inner iterations")', &
      step*dt, coefficients, inner
    if (run%should_stop()) then
      print '("Asked to stop at t =", f6.1, " s")', step*dt
      exit
    end if
  end do
  call run%close()
end program
