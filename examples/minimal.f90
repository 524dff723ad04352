! gfortran minimal.f90 $(pkg-config --cflags --libs simrec-fortran)
program minimal
  use simrec
  implicit none
  type(simrec_run) :: run
  type(simrec_stream) :: spring
  double precision :: dt = 0.01d0, x = 1, v = 0
  integer :: step

  call run%open("spring.h5")
  call run%define(spring, "spring", "time,x,v", units="s,m,m/s")
  do step = 1, 1000
    v = v - dt*(x + 0.2d0*v)
    x = x + dt*v
    call spring%append([step*dt, x, v])
    call run%put("energy", (x*x + v*v)/2)
  end do
  call run%close()
end program
