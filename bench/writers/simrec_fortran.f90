!> simrec, from Fortran: the functions of writer.h. As in a solver, a failure is
!> only printed; the benchmark then finds that rows are missing.
module fortran_writer
  use, intrinsic :: iso_c_binding, only: c_char, c_double, c_float, c_int, c_null_char
  use simrec, only: simrec_run, simrec_stream
  implicit none
  private
  public :: writer_open, writer_row, writer_put, writer_drain, writer_close

  type :: string
    character(:), allocatable :: text
  end type

  type(simrec_run) :: run
  type(simrec_stream) :: stream
  type(string), allocatable :: paths(:)
  integer :: width

contains

  subroutine writer_open(path, channels, single_values) bind(c)
    character(kind=c_char), intent(in) :: path(*)
    integer(c_int), value :: channels, single_values
    character(:), allocatable :: file, names
    character(32) :: name
    integer :: c

    file = ""
    do while (path(len(file) + 1) /= c_null_char)
      file = file//path(len(file) + 1)
    end do
    call run%open(file)
    width = channels
    allocate (paths(0:width - 1))
    allocate (character(len(name)*width) :: names)
    if (single_values /= 0) then
      do c = 0, width - 1
        write (name, '("history/channel_", i0)') c
        paths(c)%text = trim(name)
      end do
    else
      write (names, '(*("channel_", i0, :, ","))') (c, c=0, width - 1)
      call run%define(stream, "history", names)
    end if
  end subroutine

  subroutine writer_row(values) bind(c)
    real(c_double), intent(in) :: values(width)
    call stream%append(values)
  end subroutine

  subroutine writer_put(channel, value) bind(c)
    integer(c_int), value :: channel
    real(c_float), value :: value
    call run%put(paths(channel)%text, value)
  end subroutine

  subroutine writer_drain() bind(c)
    call run%sync()
  end subroutine

  subroutine writer_close() bind(c)
    call run%close()
  end subroutine

end module
