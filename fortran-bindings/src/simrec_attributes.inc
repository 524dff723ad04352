! Part of simrec.f90: set_attribute, for each kind of value.

recursive subroutine set_f64(self, name, value, target, stat)
  class(simrec_run), intent(in) :: self
  character(*), intent(in) :: name
  real(f64), intent(in) :: value
  character(*), intent(in), optional :: target
  integer, intent(out), optional :: stat
  character(:, c_char), allocatable :: owner
  if (skipped(self%h, stat)) return
  call terminate(target, owner)
  call report(self%h, c_set_attribute(self%h%run, owner, trim(name)//nul, value), stat)
end subroutine

recursive subroutine set_f32(self, name, value, target, stat)
  class(simrec_run), intent(in) :: self
  character(*), intent(in) :: name
  real(f32), intent(in) :: value
  character(*), intent(in), optional :: target
  integer, intent(out), optional :: stat
  character(:, c_char), allocatable :: owner
  if (skipped(self%h, stat)) return
  call terminate(target, owner)
  call report(self%h, c_set_attribute_f32(self%h%run, owner, trim(name)//nul, value), stat)
end subroutine

recursive subroutine set_i64(self, name, value, target, stat)
  class(simrec_run), intent(in) :: self
  character(*), intent(in) :: name
  integer(i64), intent(in) :: value
  character(*), intent(in), optional :: target
  integer, intent(out), optional :: stat
  character(:, c_char), allocatable :: owner
  if (skipped(self%h, stat)) return
  call terminate(target, owner)
  call report(self%h, c_set_attribute_i64(self%h%run, owner, trim(name)//nul, value), stat)
end subroutine

recursive subroutine set_i32(self, name, value, target, stat)
  class(simrec_run), intent(in) :: self
  character(*), intent(in) :: name
  integer(i32), intent(in) :: value
  character(*), intent(in), optional :: target
  integer, intent(out), optional :: stat
  character(:, c_char), allocatable :: owner
  if (skipped(self%h, stat)) return
  call terminate(target, owner)
  call report(self%h, c_set_attribute_i32(self%h%run, owner, trim(name)//nul, value), stat)
end subroutine

recursive subroutine set_text(self, name, value, target, stat)
  class(simrec_run), intent(in) :: self
  character(*), intent(in) :: name
  character(*), intent(in) :: value
  character(*), intent(in), optional :: target
  integer, intent(out), optional :: stat
  character(:, c_char), allocatable :: owner
  if (skipped(self%h, stat)) return
  call terminate(target, owner)
  call report(self%h, c_set_attribute_text(self%h%run, owner, trim(name)//nul, trim(value)//nul), stat)
end subroutine

recursive subroutine set_array_f64(self, name, value, target, stat)
  class(simrec_run), intent(in) :: self
  character(*), intent(in) :: name
  real(f64), intent(in) :: value(:)
  character(*), intent(in), optional :: target
  integer, intent(out), optional :: stat
  call set_array(self%h, name, TYPE_F64, value, size(value, kind=c_size_t), target, stat)
end subroutine

recursive subroutine set_array_f32(self, name, value, target, stat)
  class(simrec_run), intent(in) :: self
  character(*), intent(in) :: name
  real(f32), intent(in) :: value(:)
  character(*), intent(in), optional :: target
  integer, intent(out), optional :: stat
  call set_array(self%h, name, TYPE_F32, value, size(value, kind=c_size_t), target, stat)
end subroutine

recursive subroutine set_array_i64(self, name, value, target, stat)
  class(simrec_run), intent(in) :: self
  character(*), intent(in) :: name
  integer(i64), intent(in) :: value(:)
  character(*), intent(in), optional :: target
  integer, intent(out), optional :: stat
  call set_array(self%h, name, TYPE_I64, value, size(value, kind=c_size_t), target, stat)
end subroutine

recursive subroutine set_array_i32(self, name, value, target, stat)
  class(simrec_run), intent(in) :: self
  character(*), intent(in) :: name
  integer(i32), intent(in) :: value(:)
  character(*), intent(in), optional :: target
  integer, intent(out), optional :: stat
  call set_array(self%h, name, TYPE_I32, value, size(value, kind=c_size_t), target, stat)
end subroutine

recursive subroutine set_array_text(self, name, value, target, stat)
  class(simrec_run), intent(in) :: self
  character(*), intent(in) :: name
  character(*), intent(in) :: value(:)
  character(*), intent(in), optional :: target
  integer, intent(out), optional :: stat
  character(len(value) + 1, c_char), allocatable, target :: texts(:)
  type(c_ptr), allocatable :: pointers(:)
  integer :: i
  allocate (texts(size(value)), pointers(size(value)))
  do i = 1, size(value)
    texts(i) = trim(value(i))//nul
    pointers(i) = c_loc(texts(i))
  end do
  call set_array(self%h, name, TYPE_TEXT, pointers, size(value, kind=c_size_t), target, stat)
end subroutine

recursive subroutine set_array(h, name, type, values, n, target, stat)
  type(handle), intent(in) :: h
  character(*), intent(in) :: name
  integer(c_int), intent(in) :: type
  type(*), intent(in) :: values(*)
  integer(c_size_t), intent(in) :: n
  character(*), intent(in), optional :: target
  integer, intent(out), optional :: stat
  character(:, c_char), allocatable :: owner
  if (skipped(h, stat)) return
  call terminate(target, owner)
  call report(h, c_set_attribute_array(h%run, owner, trim(name)//nul, type, values, n), stat)
end subroutine
