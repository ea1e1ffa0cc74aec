! Fortran's arrays, loops and maths in target regions.
module physics
  implicit none
  real :: gravity = 1
  !$omp declare target(gravity)
contains
  pure real function weight(mass)
    !$omp declare target
    real, intent(in) :: mass
    weight = gravity * mass
  end function
end module

program arrays
  use omp_lib
  use physics
  implicit none
  integer, parameter :: n = 1003
  real(8), allocatable :: x(:), y(:, :)
  real(8) :: total
  real :: first(4), second(4), sums(4, 10)
  complex :: z(n)
  integer :: i, j
  logical :: on_host

  allocate (x(n), y(n, 3))
  gravity = 2
  !$omp target update to(gravity)
  total = 0
  !$omp target data map(from: x, y)
  !$omp target teams distribute parallel do reduction(+: total)
  do i = 1, n
    x(i) = weight(real(i))
    total = total + x(i)
  end do
  !$omp target teams distribute parallel do collapse(2)
  do j = 1, 3
    do i = 1, n
      y(i, j) = sqrt(x(i)) + mod(x(i), 7d0) * j
    end do
  end do
  !$omp end target data
  if (nint(total) /= n * (n + 1)) error stop 'reduction'
  if (abs(y(8, 3) - 10) > 1d-12) error stop 'maths'

  ! flang hands a region the addresses of private arrays in 4 bytes each.
  !$omp target teams distribute private(first, second) map(from: sums)
  do i = 1, 10
    first = i
    second = 100 * i
    !$omp parallel do
    do j = 1, 4
      sums(j, i) = first(j) + second(j) + j
    end do
  end do
  if (nint(sums(3, 7)) /= 710) error stop 'private arrays'

  ! flang leaves these to its library. The second has two sections that overlap.
  !$omp target teams distribute parallel do private(first) map(sums)
  do i = 1, 10
    first = sums(:, i) * 2
    sums(:, i) = first
    sums(2:4, i) = sums(3:1:-1, i)
  end do
  if (any(nint(sums(:, 7)) /= [1416, 1420, 1418, 1416])) error stop 'assignments'

  !$omp target teams loop map(from: z)
  do i = 1, n
    z(i) = sqrt(cmplx(-real(i)**2, 0)) / abs(cmplx(3, 4 * sign(1, i)))
  end do
  if (abs(z(10) - (0, 2)) > 1e-6) error stop 'complex numbers'

  !$omp target map(from: on_host)
  on_host = omp_is_initial_device()
  !$omp end target
  if (on_host) error stop 'ran on the host'
  print '(a)', 'done'
end program
